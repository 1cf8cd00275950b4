import { computed } from "@preact/signals";
import { Color, Group, MOUSE } from "three";
import { bending } from "../editor";
import type { Mode, Studio } from "../mode";
import { PointerModel } from "../posing/pointers";
import { SIDES } from "../protocol";
import { NIGHT } from "../scene/floor";
import { Lens } from "../scene/lens";
import { coach } from "../ui/coach";
import { mount } from "../ui/controls";
import { addShortcuts } from "../ui/shortcuts";
import { toast } from "../ui/toast";
import { refusal } from "../ui/words";
import { Brush, brush, setBrush, type Tool } from "./brush";
import { Gizmo } from "./gizmo";
import { meshModel as model } from "./model";
import { FIXED } from "./paint";
import { ExportPanel, MeshPanel, TargetPanel, ToolPanels } from "./panels";
import { active, deformation, deformer, handles } from "./state";

const [FAR, CLOSE] = [new Color(NIGHT), new Color(0x14452c)];
const MARKER = 0.06; // the radius of a hand's grab marker, in metres
const THREE_QUARTERS = 0.75; // radians round from the front

/** The Bend tool, which deforms a mesh that has no rig. */
export function deformMode({ stage, character }: Studio): Mode {
  const [gizmo, painter] = [new Gizmo(new Lens(stage)), new Brush(stage, model)];
  const hands = SIDES.map((side) => new PointerModel(side));
  const [sky, buttons] = [stage.scene.background as Color, { ...stage.controls.mouseButtons }];
  const marks = [gizmo.element, painter.outline];
  const cancel = () => {
    gizmo.end("cancel");
    painter.end(false);
  };
  const take = (tool: Tool) => () => setBrush({ tool });
  addShortcuts("Bending", () => bending.value, [
    [["V", "B", "M"], "Move, brush, box", take("move"), take("brush"), take("box")],
    [["Escape"], "Cancel a drag", cancel],
  ]);
  computed(() => deformer.value.problem).subscribe((problem) => problem && toast(refusal(problem)));

  let visit = new AbortController();
  return {
    name: "deform",
    tools: [mount(<ToolPanels />)],
    dock: [
      mount(
        <>
          <MeshPanel />
          <TargetPanel />
          <ExportPanel />
        </>,
      ),
    ],
    overlay: new Group().add(...hands),
    enter() {
      visit = new AbortController();
      for (const one of [painter, gizmo]) one.listen(visit.signal);
      const inADrag = (event: KeyboardEvent) =>
        gizmo.drag && event.key !== "Escape" && event.stopImmediatePropagation();
      addEventListener("keydown", inADrag, { capture: true, signal: visit.signal });
      stage.canvas.after(...marks);
      stage.scene.add(model);
      stage.cover();
      stage.lookFrom(THREE_QUARTERS);
      character.object.visible = false;
    },
    leave() {
      cancel();
      visit.abort();
      for (const one of marks) one.remove();
      model.removeFromParent();
      Object.assign(stage.controls.mouseButtons, buttons);
      sky.copy(FAR);
      character.object.visible = true;
    },
    update(seconds) {
      const [state, painting, filming] = [
        deformer.value,
        brush.value.tool !== "move",
        !stage.aids.visible,
      ];
      Object.assign(stage.controls.mouseButtons, buttons, painting && { RIGHT: MOUSE.ROTATE });
      sky.lerp(state.trial?.close && !filming ? CLOSE : FAR, Math.min(10 * seconds, 1));
      model.showPlain(filming);
      if (filming) return;
      for (const one of [model, painter]) one.update();
      gizmo.update(!painting);
      for (const hand of hands) {
        const pointer = state.hands?.find(({ side }) => side === hand.side);
        hand.visible = pointer !== undefined;
        if (pointer) hand.show(pointer, MARKER);
      }
      coach.value = gizmo.drag ? "" : advice();
    },
  };
}

function advice(): string {
  const [{ trial, playing, shown, doing, problem }, all] = [deformer.value, handles.value];
  if (!shown) return problem && !doing ? "" : `${doing || "Starting the solver"}…`;
  if (playing) return "";
  if (brush.value.tool !== "move")
    return "Hold Shift to erase. Right-drag to orbit. Choose Move to bend the mesh.";
  if (!all.length) return "Paint a Fixed part that stays still, and then a Handle to move.";
  if (!all.some(({ number }) => number === active.value)) return `Paint handle ${active.value}.`;
  if (trial) return trial.reached ? "" : "Bend the mesh onto the yellow dots.";
  if (all.length < 2 && !model.marks.subarray(0, model.count).includes(FIXED))
    return "Paint a part Fixed, or the whole mesh will follow.";
  const alone = deformation.value?.keys.length === 1;
  return alone ? "Drag a knob or a ring. To animate, move along the timeline and drag again." : "";
}
