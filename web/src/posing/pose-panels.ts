import { setText } from "../ui/children";
import { button, el, panel, row, setPressed } from "../ui/dom";
import { tabSegments, toggle } from "../ui/switches";
import type { Figure } from "./figure";
import { graphSwitch } from "./graph-switch";
import type { MotionPaths } from "./motion-paths";
import type { OnionSkins } from "./onion-skins";
import type { Parts } from "./parts";
import type { TimelineRemote } from "./remote";
import type { GrabSounds } from "./sounds";
import type { Viewpoint } from "./viewpoint";

const allPinned = ({ state: { selected, pinned } }: TimelineRemote) =>
  selected.length > 0 && selected.every((joint) => pinned.includes(joint));

export const togglePin = (remote: TimelineRemote) =>
  remote.use("pin", { pinned: !allPinned(remote) });

/** The selected parts, and what can be done to them. */
export class PartPanel {
  readonly element: HTMLElement;
  private readonly list = Object.assign(el("select"), { ariaLabel: "Selected part" });
  private readonly summary = new Option("", "");
  private parts?: Parts;

  constructor(
    private readonly remote: TimelineRemote,
    private readonly figure: Figure,
  ) {
    const pin = button("Pin", () => togglePin(remote), "It stays put while other parts move (P)");
    const actions = [
      pin,
      button(
        "Mirror",
        () => remote.use("mirror", { parts: remote.state.selected }),
        "Swap it with its other side",
      ),
      button("Reset", () => remote.use("reset", {}), "Back to the rest pose (Alt+R)"),
    ];
    this.list.onchange = () => {
      remote.select(this.list.value ? [Number(this.list.value)] : []);
      this.list.blur();
    };
    remote.onChange(() => {
      for (const action of actions) action.disabled = !remote.state.selected.length;
      setPressed(pin, allPinned(remote));
      this.show();
    });
    const small = toggle(
      figure,
      "smallParts",
      "Fingers",
      "Pick fingers, toes, tails and other small parts one by one",
    );
    const choice = el("div", "group fill", this.list, small);
    this.element = panel("Part", choice, el("div", "even", ...actions));
  }

  update(): void {
    const { parts } = this.figure;
    if (!parts || parts === this.parts) return;
    this.parts = parts;
    const group = (label: string, main: boolean) => {
      const joints = [...parts.all].filter((joint) => parts.isMain(joint) === main);
      const options = joints.map((joint) => new Option(parts.name(joint), String(joint)));
      return Object.assign(el("optgroup", "", ...options), { label });
    };
    this.list.replaceChildren(this.summary, group("Body", true), group("Small parts", false));
    this.show();
  }

  private show(): void {
    const { selected } = this.remote.state;
    const summary = selected.length > 1 ? `${selected.length} parts` : "None selected";
    const value = selected.length === 1 ? String(selected[0]) : "";
    setText(this.summary, summary);
    if (this.list.value !== value) this.list.value = value;
  }
}

/** The whole pose, and how it is keyed. */
export function posePanel(remote: TimelineRemote): HTMLElement {
  const pastes = [
    button("Paste", () => remote.use("paste", {}), "Ctrl+V"),
    button("Paste flipped", () => remote.use("paste", { flipped: true }), "Shift+Ctrl+V"),
  ];
  remote.onChange(() => {
    for (const paste of pastes) paste.disabled = !remote.state.copied;
  });
  const rest = () => {
    remote.select([]);
    remote.use("reset", {});
  };
  const lock = button("Floor lock", () => {}, "What touches the floor stays where it is");
  const only = button(
    "Key selected only",
    () => {},
    "Key only the selected parts, and what a grab changes",
  );
  return panel(
    "Whole pose",
    el(
      "div",
      "even",
      button("Copy", () => remote.press("copy"), "Ctrl+C"),
      ...pastes,
    ),
    el(
      "div",
      "even",
      button("Mirror pose", () => remote.use("mirror", {}), "Ctrl+M"),
      button("Rest pose", rest),
    ),
    el(
      "div",
      "even switches",
      graphSwitch(remote, "floor_lock", lock),
      graphSwitch(remote, "key_selected", only),
    ),
  );
}

export function viewPanel(
  onions: OnionSkins,
  paths: MotionPaths,
  viewpoint: Viewpoint,
  sounds: GrabSounds,
): HTMLElement {
  const depths: [number, string][] = [
    [0, "Off"],
    [1, "1 key"],
    [2, "2 keys"],
  ];
  const skins = row(
    "Onion skin",
    tabSegments(depths, onions.depth, (depth) => Object.assign(onions, { depth })),
  );
  skins.title = "Earlier keys in green, and later ones in violet";
  const switches = [
    toggle(paths, "visible", "Paths", "Where the selected parts go"),
    toggle(viewpoint, "turntable", "Turntable", "Turn the stage slowly; the keys do not change"),
    toggle(sounds, "on", "Sound", "When a tracked hand takes hold or lets go"),
  ];
  return panel("View", skins, el("div", "even", ...switches));
}
