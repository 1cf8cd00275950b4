import type { Connection } from "./connection";

const POLL_MS = 25;
const DEAD_ZONE = 0.05;
// The browser's standard buttons, in the order of ROS's game_controller_node.
const BUTTONS = [0, 1, 2, 3, 8, 16, 9, 10, 11, 4, 5, 12, 13, 14, 15];
const TRIGGERS = [6, 7];

/** The first gamepad goes to `joy` whenever it changes. In ROS, left and up are positive. */
export function pollGamepad(connection: Connection): void {
  let sent = "";
  setInterval(() => {
    const pad = navigator.getGamepads?.().find((one) => one?.connected);
    if (!pad) return;
    const sticks = [0, 1, 2, 3].map((axis) => pad.axes[axis] ?? 0);
    const axes = [...sticks, ...TRIGGERS.map((trigger) => pad.buttons[trigger]?.value ?? 0)].map(
      (value) => (Math.abs(value) < DEAD_ZONE ? 0 : -value),
    );
    const buttons = BUTTONS.map((number) => Number(pad.buttons[number]?.pressed ?? false));
    const state = JSON.stringify([axes, buttons]);
    if (state !== sent) connection.send({ type: "gamepad", axes, buttons });
    sent = state;
  }, POLL_MS);
}
