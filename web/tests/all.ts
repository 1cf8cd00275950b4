import "./curves.test";
import "./stage.test";
import "./timeline.test";
import "./words.test";
