import { MESH_FPS as FPS } from "../generated";
import { historyButtons } from "../takes/history";
import { Timeline } from "../timeline/timeline";
import { showEach } from "../ui/children";
import { button, capitalised, el } from "../ui/dom";
import { numberField } from "../ui/fields";
import { segments } from "../ui/switches";
import type { Deformer } from "./deformer";

/** The timeline, with a mark for each key that can be dragged along it. */
export function meshTimeline(deformer: Deformer): Timeline {
  const [timeline, lane] = [new Timeline(deformer), el("div", "shape-lane")];
  timeline.addLane(el("div", "shape-lane", "Shapes"), lane);
  timeline.scrubOn(lane);

  const length = numberField("Length in seconds", (length) => deformer.call("adjust", { length }));
  const remove = button("Delete", () => deformer.call("delete_key"), "The key at the cursor (X)");
  const curves = segments(
    ["linear", "eased"].map((kind) => [kind, capitalised(kind), "Between all keys"]),
    (curves) => deformer.call("adjust", { curves: curves as "linear" | "eased" }),
  );
  timeline.tools.append(
    el("label", "group", el("small", "", "Length"), length.element, el("small", "", "s")),
    button("Add key", () => deformer.call("key"), "Key the shape as it is at the cursor (I)"),
    remove,
    curves.element,
    ...historyButtons(deformer.connection, (step) => deformer.step(step)),
  );

  let frames: number[] = [];
  deformer.connection.on("deformation", ({ deformation }) => {
    frames = deformation?.keys.map(({ frame }) => frame) ?? [];
    const times = frames.map((frame) => frame / FPS);
    timeline.show((deformation?.length ?? FPS) / FPS, times);
    showEach(lane, times, (seconds) => keyMark(timeline, deformer, seconds)).forEach((mark, at) => {
      if (!mark.matches(":active")) mark.style.left = timeline.percent(times[at]);
    });
  });
  deformer.onChange(() => {
    const [{ deformation, playing }, frame] = [deformer, Math.round(deformer.seconds * FPS)];
    length.show(Number(timeline.duration.toFixed(2)));
    remove.disabled = playing || !frame || !frames.includes(frame);
    curves.show(deformation && (deformation.eased ? "eased" : "linear"));
  });
  return timeline;
}

function keyMark(timeline: Timeline, deformer: Deformer, seconds: number): HTMLElement {
  const mark = el("i", "key");
  let [to, pressedAt] = [seconds, 0];
  mark.onpointerdown = (event) => {
    event.stopPropagation();
    [to, pressedAt] = [seconds, event.clientX];
    deformer.seek(seconds);
    if (seconds) mark.setPointerCapture(event.pointerId);
  };
  mark.onpointermove = (event) => {
    if (!mark.hasPointerCapture(event.pointerId)) return;
    const still = Math.abs(event.clientX - pressedAt) < 4;
    to = still ? seconds : Math.max(Math.round(timeline.secondsAt(event) * FPS), 1) / FPS;
    mark.style.left = timeline.percent(to);
  };
  mark.onpointerup = () => to !== seconds && deformer.call("move_key", { seconds, to });
  return mark;
}
