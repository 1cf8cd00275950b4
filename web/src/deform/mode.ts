import { Color, Group, MOUSE } from "three";
import type { Mode, Studio } from "../mode";
import { PointerModel } from "../posing/pointers";
import { SIDES } from "../protocol";
import { NIGHT } from "../scene/floor";
import { Lens } from "../scene/lens";
import { historyShortcuts } from "../takes/history";
import { setText } from "../ui/children";
import { el } from "../ui/dom";
import { isOnControl, obey, type Shortcut } from "../ui/shortcuts";
import { Brush, type Tool } from "./brush";
import { Deformer } from "./deformer";
import { Gizmo } from "./gizmo";
import { meshTimeline } from "./keys";
import { MeshModel } from "./model";
import { FIXED } from "./paint";
import { exportPanel, meshPanel, targetPanel } from "./side-panels";
import { toolPanels } from "./tool-panels";

const [FAR, CLOSE] = [new Color(NIGHT), new Color(0x14452c)];
const MARKER = 0.06; // a hand's, in metres
const THREE_QUARTERS = 0.75; // radians round from the front

/** Bending a mesh that has no rig. */
export function deformMode({ connection, stage, character }: Studio): Mode {
  const deformer = new Deformer(connection);
  const [model, gizmo] = [new MeshModel(deformer), new Gizmo(new Lens(stage), deformer)];
  const brush = new Brush(stage, model, deformer);
  const [panels, timeline] = [toolPanels(brush, deformer), meshTimeline(deformer)];
  const [hands, coach] = [SIDES.map((side) => new PointerModel(side)), el("div", "coach quiet")];
  const [sky, buttons] = [stage.scene.background as Color, { ...stage.controls.mouseButtons }];
  const marks = [gizmo.element, brush.outline, coach];

  const cancel = () => {
    gizmo.end("cancel");
    brush.end(false);
  };
  const take = (tool: Tool) => () => Object.assign(brush, { tool });
  const inADrag: Shortcut[] = [[["Escape"], "Cancel", cancel]];
  const shortcuts: Shortcut[] = [
    ...inADrag,
    [["V", "B", "M"], "Move, brush, box", take("move"), take("brush"), take("box")],
    [
      ["I", "X"],
      "Add, delete a key",
      () => deformer.call("key"),
      () => deformer.call("delete_key"),
    ],
    ...historyShortcuts((step) => deformer.step(step)),
  ];
  const hearKey = (event: KeyboardEvent) =>
    isOnControl(event) || obey(event, gizmo.drag ? inADrag : shortcuts);
  const advice = (): string => {
    const { handles, active, trial, playing, shown, doing } = deformer.state;
    if (!shown) return doing && `${doing}…`;
    if (playing || gizmo.drag) return "";
    if (brush.tool !== "move") return "Shift erases. The right button orbits. Choose Move to bend.";
    if (!handles.length) return "Paint what stays Fixed, and then a Handle to move.";
    if (!handles.some(({ number }) => number === active)) return `Paint handle ${active}.`;
    if (trial) return trial.reached ? "" : "Bend the mesh onto the yellow dots.";
    if (handles.length < 2 && !model.marks.subarray(0, model.count).includes(FIXED)) {
      return "Paint a part Fixed, or the whole mesh will follow.";
    }
    const alone = deformer.deformation?.keys.length === 1;
    return alone
      ? "Drag a knob or a ring. To animate, move along the timeline and drag again."
      : "";
  };

  let visit = new AbortController();
  return {
    name: "deform",
    tools: panels.elements,
    dock: [meshPanel(deformer), targetPanel(deformer), exportPanel(deformer)],
    footer: timeline.element,
    overlay: new Group().add(model, ...hands),
    enter() {
      visit = new AbortController();
      addEventListener("keydown", hearKey, { signal: visit.signal });
      for (const one of [brush, gizmo]) one.listen(visit.signal);
      stage.canvas.after(...marks);
      stage.lookFrom(THREE_QUARTERS);
      character.object.visible = false;
    },
    leave() {
      cancel();
      visit.abort();
      for (const one of marks) one.remove();
      Object.assign(stage.controls.mouseButtons, buttons);
      sky.copy(FAR);
      character.object.visible = true;
    },
    update(seconds) {
      const { state } = deformer;
      const painting = brush.tool !== "move";
      Object.assign(stage.controls.mouseButtons, buttons, painting && { RIGHT: MOUSE.ROTATE });
      sky.lerp(state.trial?.close ? CLOSE : FAR, Math.min(10 * seconds, 1));
      for (const one of [model, brush, panels, timeline]) one.update();
      gizmo.update(!painting);
      for (const hand of hands) {
        const pointer = state.hands.find(({ side }) => side === hand.side);
        hand.visible = pointer !== undefined;
        if (pointer) hand.show(pointer, MARKER);
      }
      setText(coach, advice());
    },
  };
}
