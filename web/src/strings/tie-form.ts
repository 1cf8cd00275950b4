import type { Rig, Tie } from "../generated";
import { setText } from "../ui/children";
import { el, row } from "../ui/dom";
import { type Range, slider } from "../ui/fields";
import { Menu, type Option } from "../ui/menu";
import { capitalised } from "../ui/words";
import { inputsOf, MOVES, outputsOf, sources } from "./ties";
import { INPUTS, jointWords, OUTPUTS } from "./words";

/** The form with all the settings of one tie. */
export function tieForm(edit: (change: Partial<Tie>) => void) {
  let limits = [0, 0];
  const source = new Menu("Source", (source) => edit({ source }));
  const input = new Menu("Follow", (input) => edit({ input }));
  const joint = new Menu("Joint", (joint) => edit({ joint, optional: false }));
  const output = new Menu("Effect", (output) => edit({ output }));
  const gain = dial(
    "Gain",
    [-4, 4, 0.05],
    "How strongly the joint follows. Below 0, it is reversed",
    (gain) => edit({ gain }),
  );
  const low = dial("Least", [-180, 0, 1], "The joint's limit one way", (value) =>
    edit({ limits: [value, limits[1]] }),
  );
  const high = dial("Most", [0, 180, 1], "The joint's limit the other way", (value) =>
    edit({ limits: [limits[0], value] }),
  );
  const bones = dial("Bones", [0, 16, 1], "How many bones bend to follow", (bones) =>
    edit({ bones }),
  );
  const lag = dial("Lag", [0.01, 0.6, 0.01], "The time by which the joint trails", (lag) =>
    edit({ lag }),
  );
  const element = el(
    "div",
    "tie-form",
    ...[source, input, joint, output].map((one) => one.row()),
    ...[gain, low, high, bones, lag].map((one) => one.element),
  );
  const show = (tie: Tie, at: number, rig?: Rig) => {
    const worded =
      (words: Record<string, string>) =>
      (one: string): Option => [one, words[one]];
    const joints = jointOptions(rig);
    const listed = rig?.joints[at];
    const value = listed ? (listed.role ?? listed.name) : tie.joint;
    if (!listed) joints.unshift([value, `${jointWords(value)} (it has none)`]);
    const unit = MOVES.includes(tie.output) ? "%" : "°";
    limits = tie.limits;
    source.show(
      sources().map((one) => [one, capitalised(one)]),
      tie.source,
    );
    input.show(inputsOf(tie.source).map(worded(INPUTS)), tie.input);
    joint.show(joints, value);
    output.show(outputsOf(tie.input).map(worded(OUTPUTS)), tie.output);
    gain.show(tie.gain, `${tie.gain}×`);
    low.show(limits[0], limits[0] + unit);
    high.show(limits[1], limits[1] + unit);
    bones.show(tie.bones, `${tie.bones || "Branch"}`);
    lag.show(tie.lag, `${tie.lag} s`);
  };
  return { element, show };
}

function dial(label: string, range: Range, title: string, set: (value: number) => void) {
  const [input, readout] = [slider(label, range, set), el("output")];
  const show = (value: number, text: string) => {
    input.show(value);
    setText(readout, text);
  };
  return { element: Object.assign(row(label, input.element, readout), { title }), show };
}

/** Options for the hips and the joints below them, indented at each fork. */
function jointOptions(rig?: Rig): Option[] {
  const [joints, depths, options] = [rig?.joints ?? [], new Map<number, number>(), [] as Option[]];
  const children = new Map<number, number>();
  for (const { parent } of joints) children.set(parent, (children.get(parent) ?? 0) + 1);
  joints.forEach(({ name, role, parent }, joint) => {
    const above = depths.get(parent);
    if (above === undefined && role !== "hips") return;
    const depth = above === undefined ? 0 : above + Number(children.get(parent) !== 1);
    depths.set(joint, depth);
    options.push([role ?? name, "\u2003".repeat(depth) + jointWords(role ?? name, rig)]);
  });
  return options;
}
