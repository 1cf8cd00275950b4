import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { connection, latest } from "../editor";
import { gamepadOn, gamepadState } from "../gamepad";
import { Button, Choice } from "../ui/controls";
import { openDialog } from "../ui/dialog";
import { byId } from "../ui/dom";
import { whyNoVr } from "../xr/vr";
import { cameraId, cameraOn, cameraState, cameras, startCamera } from "./camera";
import { type GraphDevice, mouseOn, switchDevice } from "./choice";

const OF_HANDS: [GraphDevice, string][] = [
  ["leap", "Leap"],
  ["leap_ws", "Leap, by its WebSocket"],
  ["webcam", "Camera, read by the graph"],
  ["recording", "Recording"],
  ["demo", "Demo"],
];
const OTHERS: [GraphDevice, string][] = [
  ["openvr", "Headset, by SteamVR"],
  ["wiimote", "Wiimote"],
  ["wiimote_log", "Wiimote's log"],
];

export function showDevices(): void {
  if (latest.devices) connection.call("renderer/check_devices");
  openDialog("Devices", Devices, "devices");
}

function Devices({ close }: { close(): void }) {
  const [level, message] = cameraState.value;
  const vr = useSignal<string | undefined>(undefined);
  useEffect(() => void whyNoVr().then((why) => (vr.value = why)), [vr]);
  const [isPadReady, pad] = gamepadState.value;
  return (
    <>
      <Device
        name="Mouse and keys"
        on={mouseOn.value}
        working
        message=""
        set={(on) => switchDevice("mouse", on)}
      />
      <Device
        name="Camera"
        on={cameraOn.value}
        working={message ? level === 0 : null}
        message={message || "It tracks your hands and face. No picture leaves this page."}
        set={(on) => switchDevice("camera", on)}
      >
        {cameraOn.value && cameras.value.length > 1 && (
          <Choice
            label="Which"
            value={cameraId.value}
            set={startCamera}
            options={cameras.value.map(({ deviceId, label }) => [deviceId, label])}
          />
        )}
      </Device>
      {OF_HANDS.map(ofTheGraph)}
      <h2>Other devices</h2>
      <Device
        name="Gamepad"
        on={gamepadOn.value}
        working={isPadReady}
        message={pad}
        set={(on) => (gamepadOn.value = on)}
      />
      <Device
        name="Headset, in this browser"
        on={!!latest.worn}
        working={vr.value === undefined ? null : !vr.value}
        message={vr.value ?? ""}
        set={() => [close(), byId("vr").click()]}
      />
      {OTHERS.map(ofTheGraph)}
    </>
  );
}

function ofTheGraph([device, name]: [GraphDevice, string]) {
  const state = latest.devices?.[device];
  return (
    state && <Device key={device} name={name} {...state} set={(on) => switchDevice(device, on)} />
  );
}

function Device(props: {
  name: string;
  on: boolean;
  working: boolean | null;
  message: string;
  set(on: boolean): unknown;
  children?: ComponentChildren;
}) {
  const { name, on, working, message } = props;
  const level = on && working === false ? "level-1" : on || working ? "" : "absent";
  return (
    <fieldset class={`device ${level}`} aria-label={name}>
      <i class="dot" />
      <h3>{name}</h3>
      <Button on={on} label={name} title="" act={() => props.set(!on)}>
        {on ? "On" : "Off"}
      </Button>
      <small>{message}</small>
      {props.children}
    </fieldset>
  );
}
