import { setText } from "../ui/children";
import { button, el, hint, panel, primary } from "../ui/dom";
import { numbers } from "../ui/menu";
import { namingRow } from "../ui/naming";
import { Choice } from "./choice";
import type { ClipRemote } from "./remote";

const RATES = numbers([24, 25, 30, 50, 60, 120], " fps");
const HINTS: Record<string, string> = {
  linear: "Every program plays these within the tolerance.",
  cubic: "Fewer keys, but Blender and some engines ignore their tangents, and stray.",
  bvh: "BVH has no keys, so the curves are written on every frame.",
  fbx: "FBX's curves are linear.",
};

/** These choices change the keys too, so the stage always plays what would be exported. */
export function exportPanel(remote: ClipRemote): HTMLElement {
  const [format, fps, curves] = [
    new Choice(remote, "format", "Format", [
      ["glb", "GLB"],
      ["bvh", "BVH"],
      ["fbx", "FBX"],
    ]),
    new Choice(remote, "fps", "Frame rate", [[0, "The clip's own"], ...RATES]),
    new Choice(remote, "curves", "Curves", [
      ["linear", "Linear"],
      ["cubic", "Cubic"],
    ]),
  ].map(({ element }) => element);
  const advice = hint();
  const { element: name, naming } = namingRow();
  const keys = primary("", () => remote.export("keys", naming));
  const picture = button("Picture", () => remote.export("picture"), "The key poses, as a PNG");
  remote.onSettings((settings) => {
    setText(keys, `Export ${settings.format.toUpperCase()}`);
    keys.disabled = picture.disabled = !remote.result;
    name.hidden = settings.format === "bvh";
    curves.hidden = settings.format === "fbx";
    advice.textContent = HINTS[settings.format] ?? HINTS[settings.curves];
  });
  const actions = el("div", "group fill", keys, picture);
  return panel("Export", format, fps, curves, name, advice, actions);
}
