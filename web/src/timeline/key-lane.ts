import { el, svg } from "../ui/dom";
import type { Timeline } from "./timeline";

export interface Curve {
  name: string;
  /** At even times. */
  values: number[];
  /** If it has one, the curve is drawn from nought up to this. */
  limit?: number;
}

// The picture is 1 by 1, stretched over the lane. The keys have its top, and the curve the rest.
const [KEYS, TOP, BOTTOM] = [0.13, 0.34, 0.97];

/** A mark for each key, over a curve. */
export class KeyLane {
  private readonly name = el("small");
  private readonly picture = svg("svg", "");
  private readonly paths = {
    area: svg("path", "area"),
    stems: svg("path", "stems"),
    curve: svg("path", "curve"),
    limit: svg("path", "limit"),
    marks: svg("path", "marks"),
  };

  constructor(private readonly timeline: Timeline) {
    this.picture.setAttribute("viewBox", "0 0 1 1");
    this.picture.setAttribute("preserveAspectRatio", "none");
    this.picture.append(...Object.values(this.paths));
    const track = el("div", "key-lane", this.picture);
    timeline.addLane(el("div", "key-lane", "Keys", this.name), track);
    timeline.scrubOn(track);
  }

  show(keys: number[], { name, values, limit }: Curve): void {
    const low = limit === undefined ? Math.min(...values) : 0;
    const range = Math.max(...values, limit ?? low) - low || 1;
    const height = (value: number) =>
      (BOTTOM - ((BOTTOM - TOP) * (value - low)) / range).toFixed(3);
    const line = values
      .map((one, at) => `${at / (values.length - 1 || 1)} ${height(one)}`)
      .join("L");
    const places = keys.map((key) => key / this.timeline.duration);
    this.name.textContent = name;
    this.paths.curve.setAttribute("d", `M${line}`);
    this.paths.area.setAttribute("d", `M0 ${BOTTOM}L${line}V${BOTTOM}`);
    this.paths.limit.setAttribute("d", limit === undefined ? "" : `M0 ${height(limit)}H1`);
    this.paths.stems.setAttribute("d", places.map((x) => `M${x} ${KEYS}V${BOTTOM}`).join(""));
    this.paths.marks.setAttribute("d", places.map((x) => `M${x} ${KEYS}v.001`).join(""));
  }
}
