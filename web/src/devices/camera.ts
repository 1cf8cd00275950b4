// The user's camera. Pictures stay in this page: only landmarks go to the graph.
import { computed, signal } from "@preact/signals";
import { connection, latest } from "../editor";
import type { SeenHand } from "../generated";
import { reasonOf } from "../ui/words";
import type { Answer, Solution } from "./tracker-worker";

const SIZE = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 } };
const DARK = 40; // of 255, on average
const LIGHT_MS = 500; // between looks at the light
const REFUSALS: Record<string, string> = {
  NotAllowedError: "Permission to use the camera was refused. Allow it beside the page's address.",
  NotReadableError: "The camera is busy. Close the program that is using it, and try again.",
  NotFoundError: "No camera was found. Plug one in, and try again.",
  OverconstrainedError: "That camera is not plugged in.",
};

/** Runs one MediaPipe model in a worker. Pictures that come while it is busy are dropped. */
class Tracker {
  readonly found = signal<SeenHand[] | undefined>(undefined); // until its first answer
  private worker?: Worker;
  private busy = false;

  constructor(
    private readonly name: Solution,
    private readonly send: (found: SeenHand[]) => void,
  ) {}

  async offer(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.worker ??= this.start();
    const worker = this.worker;
    // Fails as the camera stops.
    const picture = await createImageBitmap(video).catch(() => undefined);
    if (picture) worker.postMessage(picture, [picture]);
    else this.busy = false;
  }

  stop(): void {
    if (!this.worker) return;
    this.worker.terminate();
    [this.worker, this.busy, this.found.value] = [undefined, false, undefined];
    this.send([]);
  }

  private start(): Worker {
    const worker = new Worker("/static/tracker-worker.js", { name: this.name });
    worker.onerror = () => stopCamera("The tracker did not load. Is the graph running?");
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      if ("problem" in data) return stopCamera(`The tracker stopped: ${data.problem}`);
      [this.busy, this.found.value] = [false, data.found];
      this.send(data.found);
    };
    return worker;
  }
}

export const video = Object.assign(document.createElement("video"), { muted: true });
export const cameraOn = signal(false);
export const cameras = signal<MediaDeviceInfo[]>([]);
export const cameraId = signal("");
export const faceWanted = signal(true);
export const hasFace = computed(() => Object.keys(latest.rig?.mesh.face?.links ?? {}).length > 0);
const [problem, isOpen, isDark] = [signal(""), signal(false), signal(false)];
let [size, rest, attempt] = [{ width: 640, height: 480 }, true, 0];

export const hands = new Tracker("hands", (found) =>
  connection.send({ type: "seen_hands", ...size, hands: found }),
);
export const face = new Tracker("face_mesh", ([found]) => {
  const mirror = latest.controls?.view !== "back";
  connection.send({ type: "seen_face", points: found?.points ?? null, mirror, rest });
  rest &&= !found;
});

/** Takes the next pictures as the face at rest. */
export function calibrateFace(): void {
  rest = true;
}

/** The camera's status: a level, as in ROS diagnostics, and a message for the user. */
export const cameraState = computed((): [level: number, message: string] => {
  if (!cameraOn.value) return problem.value ? [2, problem.value] : [0, ""];
  if (!isOpen.value) return [1, "Waiting for the camera"];
  const count = hands.found.value?.length;
  if (count === undefined) return [1, "Loading the tracker"];
  const seen = [["", "One hand", "Two hands"][count], face.found.value?.length && "a face"];
  if (count) return [0, seen.filter(Boolean).join(" and ")];
  if (isDark.value) return [1, "It is too dark. Put a light in front of you."];
  return [1, "No hand in view. Raise one, palm to the camera."];
});

export async function startCamera(id = cameraId.value): Promise<void> {
  stopCamera();
  const own = attempt;
  if (!isSecureContext) return stopCamera("A camera needs the studio on localhost, or by HTTPS.");
  cameraOn.value = true;
  try {
    const wanted = id ? { ...SIZE, deviceId: { exact: id } } : SIZE;
    const stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
    const [track] = stream.getTracks();
    if (own !== attempt) return track.stop();
    track.onended = () => stopCamera("The camera was unplugged, or another program took it.");
    video.srcObject = stream;
    await video.play();
    [isOpen.value, cameraId.value, rest] = [true, track.getSettings().deviceId ?? "", true];
    watch(own);
    const all = await navigator.mediaDevices.enumerateDevices();
    cameras.value = all.filter(({ kind }) => kind === "videoinput");
  } catch (error) {
    if (own !== attempt) return;
    cameraId.value = "";
    stopCamera(REFUSALS[(error as Error).name] ?? `The camera did not start: ${reasonOf(error)}`);
  }
}

export function stopCamera(why = ""): void {
  attempt++;
  for (const track of (video.srcObject as MediaStream | null)?.getTracks() ?? []) track.stop();
  video.srcObject = null;
  hands.stop();
  face.stop();
  [cameraOn.value, isOpen.value, problem.value] = [false, false, why];
}

function watch(own: number): void {
  const sample = new OffscreenCanvas(8, 8).getContext("2d", { willReadFrequently: true });
  let lookedAt = -Infinity;
  const look = (now: number) => {
    if (own !== attempt || !sample) return;
    video.requestVideoFrameCallback(look);
    size = { width: video.videoWidth, height: video.videoHeight };
    hands.offer();
    if (faceWanted.value && hasFace.value) face.offer();
    else face.stop();
    if (hands.found.value?.length || now - lookedAt < LIGHT_MS) return;
    lookedAt = now;
    sample.drawImage(video, 0, 0, 8, 8);
    const greens = sample.getImageData(0, 0, 8, 8).data.filter((_, at) => at % 4 === 1);
    isDark.value = greens.reduce((sum, one) => sum + one, 0) < DARK * greens.length;
  };
  video.requestVideoFrameCallback(look);
}
