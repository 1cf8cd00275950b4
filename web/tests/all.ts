import "./curves.test";
import "./models.test";
import "./stage.test";
import "./timeline.test";
import "./words.test";
