import type { Connection } from "../connection";
import type { Controls } from "../generated";
import { button, el, row } from "../ui/dom";
import { slider } from "../ui/fields";
import { capitalised } from "../ui/words";
import { styleClip } from "./style-clip";

const PRESETS = ["neutral", "proud", "tired", "sneaking", "cartoon"];
const SLIDERS = ["stride", "bounce", "lean", "swing", "stance"] as const;
const JOBS = ["arms", "style", ...SLIDERS] as const;

/** Describes what moving the second hand does in the walk scheme. */
export function otherHandJob({ other_hand }: Controls): string {
  if (other_hand === "arms") return "The arms that are held";
  return other_hand === "style" ? "The style's sliders" : `Up for more ${other_hand}`;
}

/** How a humanoid walks: a preset or a clip's stride, and sliders over it. */
export function styleCard(connection: Connection): HTMLElement {
  const style = Object.assign(el("select"), { ariaLabel: "Style" });
  style.onchange = () => {
    connection.call("balance_controller/use_style", { style: style.value });
    style.blur();
  };

  const sliders = SLIDERS.map((name) => {
    const set = (value: number) => connection.set("balance_controller", { [name]: value });
    const one = slider(capitalised(name), [-1, 1, 0.05], set);
    one.element.title = "Double-click to reset it";
    one.element.ondblclick = () => {
      one.element.valueAsNumber = 0;
      set(0);
    };
    return { name, ...one };
  });

  const jobs = JOBS.map((job) => new Option(job === "style" ? "All five" : capitalised(job), job));
  const hand = Object.assign(el("select", "", ...jobs), { ariaLabel: "Other hand" });
  hand.onchange = () => {
    connection.set("puppet_mapper", { other_hand: JOBS[hand.selectedIndex] });
    hand.blur();
  };

  const rows = sliders.map(({ name, element }) => row(capitalised(name), element));
  const tuning = el("div", "panel tuning", ...rows, row("Other hand", hand));
  tuning.popover = "manual"; // it stays while the stage and the pads are worked
  const tune = button(
    "Tune",
    () => tuning.togglePopover(),
    "Adjust the stride, bounce, lean, swing and stance",
  );
  const card = el("section", "panel", row("Style", style, tune), tuning);
  card.id = "style-card";
  const clip = styleClip();
  tuning.append(...clip.rows);

  let [shown, learnt] = ["", ""];
  const show = () => {
    const { controls, project, rig } = connection.latest;
    const paced = controls?.scheme === "arms" && Boolean(controls.pace);
    card.hidden = !(controls?.scheme === "walk" || paced) || Boolean(rig?.problem);
    hand.value = controls?.other_hand ?? "arms";
    const settings = project?.settings.balance_controller ?? {};
    for (const one of sliders) one.show(Number(settings[one.name] ?? 0));
    const chosen = String(settings.style ?? PRESETS[0]);
    if (chosen === shown) return;
    shown = chosen;
    if (!PRESETS.includes(chosen)) learnt = chosen; // so that it stays in the list
    style.replaceChildren(...PRESETS.map((name) => new Option(capitalised(name), name)));
    if (learnt) style.add(new Option(JSON.parse(learnt).name, learnt));
    style.value = chosen;
    clip.show(chosen === learnt ? JSON.parse(learnt) : undefined);
  };
  for (const channel of ["controls", "project", "rig"] as const) connection.on(channel, show);
  show();
  return card;
}
