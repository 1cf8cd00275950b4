import type { Mode, Studio } from "../mode";
import { button, byId, setPressed } from "../ui/dom";
import { toast } from "../ui/toast";
import { reasonOf } from "../ui/words";
import { HeadsetView } from "./headset-view";
import { navigationOf, orbit } from "./navigation";
import { HeadMarker } from "./onlooker";

const FEATURES = { requiredFeatures: ["local-floor"], optionalFeatures: ["hand-tracking"] };
const LONGEST_STEP = 0.3; // seconds; a stall must not throw the viewer across the stage

/** Adds the Enter VR button and the headset's marker. Call the returned function for each frame. */
export function bindVr(studio: Studio, posing: Mode) {
  const { connection, stage, character } = studio;
  const [marker, navigation] = [new HeadMarker(), navigationOf(connection)];
  let view: HeadsetView | undefined; // made when it is first needed
  let session: XRSession | undefined;
  stage.aids.add(marker);

  const enter = async () => {
    const obstacle = await whyNoVr();
    if (obstacle) return toast(obstacle);
    try {
      vrButton.disabled = true;
      const started = await (navigator.xr as XRSystem).requestSession("immersive-vr", FEATURES);
      started.addEventListener("end", () => show(undefined));
      show(started);
      view ??= new HeadsetView(studio, posing.overlay);
      await view.open(started);
    } catch (error) {
      session?.end();
      toast(`The headset did not start: ${reasonOf(error)}`);
    }
    vrButton.disabled = false;
  };
  const vrButton = button("", () => (session ? session.end() : enter()));
  const show = (present: XRSession | undefined) => {
    session = present;
    vrButton.textContent = session ? "Leave VR" : "Enter VR";
    setPressed(vrButton, !!session);
  };
  show(undefined);
  vrButton.id = "vr";
  byId("views").append(vrButton);

  let recentrings = Infinity;
  connection.on("recentrings", (count) => {
    if (count > recentrings && session) view?.recentre();
    else if (count > recentrings && !connection.latest.worn) stage.lookFrom(0);
    recentrings = count;
  });

  return (elapsed: number, frame?: XRFrame): void => {
    const [motion, seconds] = [navigation(), Math.min(elapsed, LONGEST_STEP)];
    marker.show(session ? {} : connection.latest, character.object);
    if (frame) view?.update(frame, seconds, motion);
    else if (motion && !connection.latest.worn) orbit(stage, motion, seconds);
  };
}

export async function whyNoVr(): Promise<string> {
  if (!isSecureContext)
    return "VR needs a secure address: open the studio on localhost, or by HTTPS.";
  if (!navigator.xr) {
    return "This browser has no WebXR. Use a headset's own browser, or Chrome or Edge on Windows.";
  }
  if (await navigator.xr.isSessionSupported("immersive-vr").catch(() => false)) return "";
  const port = location.port || "80";
  return (
    "No headset was found. Start SteamVR or your headset's link, and try again. For a standalone " +
    `one on USB, run "adb reverse tcp:${port} tcp:${port}" and open localhost:${port} in it.`
  );
}
