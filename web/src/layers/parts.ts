import { hipsOf } from "../protocol";
import { showEach } from "../ui/children";
import { button, capitalised, el, setPressed } from "../ui/dom";
import { actionMenu, type Option } from "../ui/menu";
import type { LayersRemote } from "./remote";

const ECHO_MS = 3000; // the longest that a choice is shown without the graph's word
const COLOURS: Record<string, string> = {
  legs: "var(--good)",
  root: "var(--good)",
  trunk: "#e58fc2",
  head: "#b69cff",
  body: "var(--muted)",
};

/** That of the first, or a side's own if all are on it. */
export function colourOf(parts: string[]): string {
  const side = ["left", "right"].find((one) => parts.every((part) => part.startsWith(one)));
  return Object.hasOwn(COLOURS, parts[0]) ? COLOURS[parts[0]] : `var(--${side ?? "accent"})`;
}

export function titleOf(part: string): string {
  const sided = /^(left|right)(Arm|Fingers)$/.exec(part);
  if (sided) return `${capitalised(sided[1])} ${sided[2].toLowerCase()}`;
  return Object.hasOwn(COLOURS, part) ? capitalised(part) : part;
}

/** A switch for each part, and a list of the joints, any of which can be armed too. */
export function armingRow(remote: LayersRemote): HTMLElement {
  const switches = el("div", "group parts");
  const { connection } = remote;
  let unechoed: { parts: string[]; when: number } | undefined;

  const armed = () => unechoed?.parts ?? connection.latest.transport?.layering?.armed ?? [];
  const arm = (parts: string[]) => {
    remote.use("arm", { parts });
    unechoed = { parts, when: performance.now() };
    show();
  };
  const flip = (part: string) =>
    arm(armed().includes(part) ? armed().filter((one) => one !== part) : inOrder(part));
  const offered = () => connection.latest.transport?.layering?.offered ?? [];
  const inOrder = (added: string) =>
    [...new Set([...offered(), ...armed(), added])].filter(
      (part) => part === added || armed().includes(part),
    );
  const show = () => {
    const parts = [...new Set([...offered(), ...armed()])];
    const buttons = showEach(switches, parts, (part) => {
      const one = button(titleOf(part), () => flip(part));
      one.style.setProperty("--side", colourOf([part]));
      one.prepend(el("i", "dot"));
      return one;
    });
    for (const [at, one] of buttons.entries()) setPressed(one, armed().includes(parts[at]));
  };
  remote.onChange((layering) => {
    const waited = performance.now() - (unechoed?.when ?? 0) > ECHO_MS;
    if (waited || layering.armed.join() === unechoed?.parts.join()) unechoed = undefined;
    show();
  });

  const joints = actionMenu("Arm a joint", "Joint…", (joint: string) => {
    remote.use("arm", { parts: [...armed(), joint] });
    unechoed = undefined;
  });
  joints.element.title = "A joint, with all that hangs from it";
  connection.on("rig", (rig) => {
    const hips = hipsOf(rig);
    const moves = (at: number): boolean => at === hips || (at >= 0 && moves(rig.joints[at].parent));
    const options = rig.joints.map(({ name }, at): Option => [`#${at}`, name]);
    joints.offer(options.filter((_, at) => moves(at)));
  });
  return el("div", "group arming", el("h2", "", "Arm"), switches, joints.element);
}
