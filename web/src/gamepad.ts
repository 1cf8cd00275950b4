import { signal } from "@preact/signals";
import type { Connection } from "./connection";

const POLL_MS = 25;
const REPEAT_MS = 100; // like ROS's own driver, so that silence means the gamepad has gone
const DEAD_ZONE = 0.05;
// The browser's standard buttons, in the order of ROS's game_controller_node.
const BUTTONS = [0, 1, 2, 3, 8, 16, 9, 10, 11, 4, 5, 12, 13, 14, 15];
const TRIGGERS = [6, 7];
const UNKNOWN = "The browser does not know this gamepad's layout. Use ROS's game_controller_node.";
const ABSENT = "None was found. Plug one in, and press a button on it.";

export const gamepadOn = signal(true);
/** Whether a gamepad is ready, with its name or else the reason why not. */
export const gamepadState = signal<[boolean, string]>([false, ABSENT]);

/** Whether a gamepad has the standard layout. Other layouts' axes may even rest at full tilt. */
const known = (pad: Gamepad) => pad.mapping !== "";

/** Sends the first standard gamepad to `joy` while it is in use. Left and up are positive. */
export function pollGamepad(connection: Connection, warn: (text: string) => void): void {
  let [sent, sentAt] = [JSON.stringify(read()), 0];
  addEventListener("gamepadconnected", ({ gamepad }) => known(gamepad) || warn(UNKNOWN));
  setInterval(() => {
    const pads = (navigator.getGamepads?.() ?? []).filter((one) => one?.connected) as Gamepad[];
    const pad = pads.find(known);
    const words = pad?.id ?? (pads.length ? UNKNOWN : ABSENT);
    if (words !== gamepadState.value[1]) gamepadState.value = [!!pad, words];
    const joy = read(gamepadOn.value ? pad : undefined);
    const [state, now] = [JSON.stringify(joy), performance.now()];
    const inUse = [...joy.axes, ...joy.buttons].some(Boolean);
    if (state === sent && !(inUse && now - sentAt >= REPEAT_MS)) return;
    connection.send({ type: "gamepad", ...joy });
    [sent, sentAt] = [state, now];
  }, POLL_MS);
}

/** A gamepad's axes and buttons as `joy` has them. With no gamepad, all are at rest. */
function read(pad?: Gamepad | null): { axes: number[]; buttons: number[] } {
  const sticks = [0, 1, 2, 3].map((axis) => pad?.axes[axis] ?? 0);
  const axes = [...sticks, ...TRIGGERS.map((trigger) => pad?.buttons[trigger]?.value ?? 0)].map(
    (value) =>
      Math.abs(value) <= DEAD_ZONE ? 0 : (DEAD_ZONE * Math.sign(value) - value) / (1 - DEAD_ZONE),
  );
  return { axes, buttons: BUTTONS.map((number) => Number(pad?.buttons[number]?.pressed ?? false)) };
}
