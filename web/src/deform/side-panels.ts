import { showSaving } from "../takes/history";
import { button, el, hint, panel, primary } from "../ui/dom";
import { actionMenu, Menu, type Option } from "../ui/menu";
import type { Arguments, Deformer } from "./deformer";

const UPS = ["x", "y", "z", "-x", "-y", "-z"].map(
  (axis): Option => [axis, axis.toUpperCase().replace("-", "−")],
);
const FORMATS = ["own", "obj", "off", "ply", "stl", "glb"];

export function meshPanel(deformer: Deformer): HTMLElement {
  const [name, figures, progress] = [el("h3"), el("small"), el("progress")];
  const up = new Menu("Up axis", (up) =>
    deformer.call("adjust", { up: up as Arguments<"adjust">["up"] }),
  );
  const { connection } = deformer;
  const menus = [
    actionMenu("Open a kept mesh", "Go back to…", (mesh: string) =>
      connection.call("keyframe_recorder/use_mesh", { mesh }),
    ),
    actionMenu("Delete a kept mesh", "Delete…", (mesh: string) =>
      connection.call("keyframe_recorder/delete_mesh", { mesh }),
    ),
  ];
  const kept = Object.assign(el("div", "even", ...menus.map(({ element }) => element)), {
    hidden: true,
  });
  connection.on("deformation", ({ others }) => {
    for (const menu of menus) menu.offer(others.map((one) => [one.digest, one.name + one.suffix]));
    kept.hidden = !others.length;
  });
  deformer.onChange(() => {
    const [{ deformation }, { shown, doing }] = [deformer, deformer.state];
    const [all, free] = [shown?.vertices, shown?.free].map((one) => one?.toLocaleString("en"));
    name.textContent = deformation ? deformation.mesh.name + deformation.mesh.suffix : "None yet";
    figures.textContent = doing ? `${doing}…` : shown ? `${all} vertices, ${free} free` : "";
    progress.style.visibility = doing ? "" : "hidden";
    up.show(UPS, deformation?.up ?? "y");
  });
  const sample = button(
    "Creature",
    () => deformer.call("open"),
    "Something to try. It can be undone",
  );
  const parts = [name, figures, progress, up.row(), kept];
  return el("section", "panel mesh", el("h2", "", "Mesh", sample), ...parts);
}

/** The paper's task: a shape to aim for, and how long that took. */
export function targetPanel(deformer: Deformer): HTMLElement {
  const [clock, word] = [el("b"), el("small")];
  const remove = button("Remove", () => deformer.call("clear_target"));
  const set = button(
    "Use this shape",
    () => deformer.call("set_target"),
    "It stays as yellow dots, and the mesh goes back to rest",
  );
  const again = button(
    "Again",
    () => deformer.call("reset"),
    "From rest, with the clock at nought",
  );
  const score = el("div", "score", clock, word, again);
  deformer.onChange(() => {
    const { trial, shown } = deformer.state;
    remove.hidden = score.hidden = !trial;
    set.hidden = Boolean(trial);
    clock.textContent = `${trial?.seconds.toFixed(1)} s`;
    word.textContent = trial?.reached
      ? "Reached"
      : `${Math.round(100 * (shown?.miss ?? 0))} cm off`;
    score.classList.toggle("reached", Boolean(trial?.reached));
  });
  return panel(["Target", remove], el("div", "even", set), score);
}

export function exportPanel(deformer: Deformer): HTMLElement {
  const format = new Menu("Format").show(
    FORMATS.map((one) => [one, one === "own" ? "As opened" : one.toUpperCase()]),
  );
  const shape = button("Export shape", () =>
    deformer.export({ format: format.value as Arguments<"export">["format"] }),
  );
  const animation = primary(
    "Export animation",
    () => deformer.export({ animation: true }),
    "A GLB that plays the keys",
  );
  const cancel = button("Cancel", () => deformer.call("cancel"), "Stop exporting");
  const note = hint();
  deformer.onChange(() => {
    const job = deformer.state.export;
    const running = job?.state === "running";
    cancel.hidden = !running;
    shape.disabled = running || !deformer.state.shown;
    animation.disabled = shape.disabled || (deformer.deformation?.keys.length ?? 0) < 2;
    showSaving(
      note,
      deformer.connection,
      running ? `Exporting… ${Math.round(100 * job.share)}%` : "",
    );
  });
  const parts = [
    el("div", "even", format.element, shape),
    el("div", "group fill", animation, Object.assign(cancel, { hidden: true })),
    note,
  ];
  return panel("Export", ...parts);
}
