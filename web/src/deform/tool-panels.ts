import { MOST_HANDLES } from "../generated";
import { setText } from "../ui/children";
import { button, el, panel, row, setPressed } from "../ui/dom";
import { slider } from "../ui/fields";
import { segments } from "../ui/switches";
import type { Brush, Tool } from "./brush";
import type { Deformer, Layer } from "./deformer";
import { handleColour, LAYER_COLOURS } from "./paint";

const TOOLS: [Tool, string, string][] = [
  ["move", "Move", "Drag a handle's knob to move it, and a ring to turn it (V)"],
  ["brush", "Brush", "Paint what is in front (B)"],
  ["box", "Box", "Paint all that is in a box, front and back (M)"],
];
const LAYERS: [Layer, string, string][] = [
  ["fixed", "Fixed", "Stays at rest"],
  ["handle", "Handle", "Moves as one piece, with the active handle"],
  ["region", "Region", "Once any is painted, only that bends, which is quicker"],
  ["stiffness", "Stiffness", "Bends less than the rest, or more"],
];

/** The tool, what it paints, and the handles. Call `update` for each frame. */
export function toolPanels(brush: Brush, deformer: Deformer) {
  const paintWith = (layer: Layer) =>
    Object.assign(brush, { layer, tool: brush.tool === "move" ? "brush" : brush.tool });
  const tools = segments(TOOLS, (tool) => Object.assign(brush, { tool }));
  const layers = LAYERS.map(([layer, label, title]) => {
    const choice = button(label, () => paintWith(layer), title);
    choice.prepend(el("i", "dot"));
    if (layer !== "handle") choice.style.setProperty("--side", LAYER_COLOURS[layer]);
    return choice;
  });
  const erase = button("Erase", () => (brush.erase = !brush.erase), "Or hold Shift as you paint");
  const wipe = button(
    "Erase all",
    () => deformer.call("paint", { layer: brush.layer, vertices: "all", erase: true }),
    "Take this paint off the whole mesh; fixed and handles go together",
  );
  const size = slider("Brush size", [6, 120, 1], (radius) => (brush.radius = radius));
  const stiffness = slider("Stiffness", [-2, 3, 0.5], (power) => {
    brush.stiffness = 10 ** power;
    paintWith("stiffness");
  });
  size.show(brush.radius);
  stiffness.show(Math.log10(brush.stiffness));
  const stiffnessRow = row("", stiffness.element);

  const chips = Array.from({ length: MOST_HANDLES }, (_, at) => {
    const chip = button(String(at + 1), () => deformer.call("select", { handle: at + 1 }));
    chip.style.setProperty("--side", handleColour(at + 1));
    return Object.assign(chip, { ariaLabel: `Handle ${at + 1}` });
  });
  const spare = () => chips.findIndex((_, at) => !has(at + 1)) + 1;
  const has = (handle: number) => deformer.state.handles.some(({ number }) => number === handle);
  const add = button("New", () => {
    deformer.call("select", { handle: spare() });
    paintWith("handle").erase = false;
  });
  add.title = "Paint another handle";

  const elements = [
    panel(
      "Tool",
      tools.element,
      el("div", "paints", ...layers),
      row("Brush size", size.element),
      stiffnessRow,
      el("div", "even", erase, wipe),
    ),
    panel(
      ["Handles", add],
      el("div", "chips", ...chips),
      el(
        "div",
        "even",
        button("Rest shape", () => deformer.call("reset"), "Put every handle back, at the cursor"),
        button(
          "Start over",
          () => deformer.call("clear"),
          "Remove paint and keys. It can be undone",
        ),
      ),
    ),
  ];
  const update = () => {
    const { active } = deformer.state;
    tools.show(brush.tool);
    for (const [at, [layer]] of LAYERS.entries()) {
      setPressed(layers[at], brush.layer === layer && brush.tool !== "move");
    }
    layers[1].style.setProperty("--side", handleColour(active));
    setPressed(erase, brush.erase);
    setText(stiffnessRow.children[0], `Stiffness ×${Number(brush.stiffness.toPrecision(1))}`);
    chips.forEach((chip, at) => {
      chip.hidden = !has(at + 1) && active !== at + 1;
      setPressed(chip, active === at + 1);
    });
    add.disabled = !spare();
  };
  return { elements, update };
}
