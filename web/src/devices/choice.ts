// Which devices are in use. Switching on a source of hands switches the others off.
import { signal } from "@preact/signals";
import { call, connection, latest } from "../editor";
import type { Services } from "../generated";
import { startCamera, stopCamera } from "./camera";

export type GraphDevice = NonNullable<Services["renderer/use_device"]["device"]>;
type Source = GraphDevice | "mouse" | "camera";

const OF_HANDS: Source[] = ["mouse", "camera", "leap", "leap_ws", "webcam", "recording"];
const MOUSE = `virtual hands${location.search}`; // so that a reload leaves it as it was

export const mouseOn = signal(sessionStorage.getItem(MOUSE) === "true");
// The options come again at each reconnection, and must not overrule what the user has chosen.
connection.on("options", ({ virtualHands }) => {
  if (virtualHands && sessionStorage.getItem(MOUSE) === null) mouseOn.value = true;
});

export async function switchDevice(device: Source, on: boolean): Promise<unknown> {
  const rivals = on && OF_HANDS.includes(device) ? OF_HANDS.filter((one) => one !== device) : [];
  return Promise.all([...rivals.map((one) => setOn(one, false)), setOn(device, on)]);
}

async function setOn(device: Source, on: boolean): Promise<void> {
  if (device === "mouse") {
    mouseOn.value = on;
    sessionStorage.setItem(MOUSE, String(on));
  } else if (device === "camera") {
    if (on)
      startCamera(); // not awaited, as the browser may be asking for permission
    else stopCamera();
  } else if (on !== !!latest.devices?.[device]?.on) {
    await call("renderer/use_device", { device, on });
  }
}
