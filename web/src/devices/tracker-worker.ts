// Runs one of MediaPipe's solutions off the page's thread. The worker's name says which.
import type { FaceMesh } from "@mediapipe/face_mesh";
import type { Hands, InputImage, NormalizedLandmark } from "@mediapipe/hands";
import type { SeenHand } from "../generated";

export type Solution = "hands" | "face_mesh";
export type Answer = { found: SeenHand[] } | { problem: string };

declare function importScripts(url: string): void;
const scope = self as unknown as { Hands: typeof Hands; FaceMesh: typeof FaceMesh };
const locateFile = (file: string) => `/static/mediapipe/${file}`;
const answer = (message: Answer) => postMessage(message);

/** Fakes the canvas and script elements that MediaPipe needs, which a worker lacks. */
function imitatePage(): void {
  class Script extends EventTarget {
    src = "";
    setAttribute(name: string, value: string): void {
      Object.assign(this, { [name]: value });
    }
  }
  const createElement = (tag: string) =>
    tag === "canvas" ? new OffscreenCanvas(1, 1) : new Script();
  const appendChild = (script: Script) => {
    importScripts(script.src);
    script.dispatchEvent(new Event("load"));
  };
  const document = Object.assign(new EventTarget(), { createElement, body: { appendChild } });
  Object.assign(self, { window: self, document });
}

/** Whether WebGL is done in software, in which case MediaPipe's CPU path is far faster. */
function lacksGraphicsCard(): boolean {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("this browser has no WebGL 2 in a worker");
  const { UNMASKED_RENDERER_WEBGL = gl.RENDERER } =
    gl.getExtension("WEBGL_debug_renderer_info") ?? {};
  return /SwiftShader|llvmpipe|Basic Render/i.test(gl.getParameter(UNMASKED_RENDERER_WEBGL));
}

let [width, height] = [0, 0];
let found: SeenHand[] = [];

const inPixels = (points: NormalizedLandmark[]) =>
  points.map(({ x, y, z }) =>
    [x * width, y * height, z * width].map((value) => Math.round(100 * value) / 100),
  ) as SeenHand["points"];

function open(name: Solution): Hands | FaceMesh {
  imitatePage();
  importScripts(locateFile(`${name}.js`));
  const options = { useCpuInference: lacksGraphicsCard() };
  if (name === "face_mesh") {
    const mesh = new scope.FaceMesh({ locateFile });
    mesh.setOptions({ ...options, maxNumFaces: 1, refineLandmarks: true });
    mesh.onResults(({ multiFaceLandmarks = [], image }) => {
      found = multiFaceLandmarks.map((points) => ({ rightness: 0, points: inPixels(points) }));
      (image as ImageBitmap).close();
    });
    return mesh;
  }
  const hands = new scope.Hands({ locateFile });
  hands.setOptions({ ...options, maxNumHands: 2, modelComplexity: 1 });
  hands.onResults(({ multiHandLandmarks = [], multiHandedness, image }) => {
    found = multiHandLandmarks.map((points, at) => {
      const { label, score } = multiHandedness[at];
      // MediaPipe names the sides as seen in a mirror.
      return { rightness: (2 * score - 1) * (label === "Left" ? 1 : -1), points: inPixels(points) };
    });
    (image as ImageBitmap).close();
  });
  return hands;
}

let solution: Hands | FaceMesh | undefined;
self.onmessage = async ({ data: picture }: MessageEvent<ImageBitmap>) => {
  try {
    solution ??= open(self.name as Solution);
    [width, height, found] = [picture.width, picture.height, []];
    await solution.send({ image: picture as unknown as InputImage });
    answer({ found });
  } catch (error) {
    answer({ problem: String(error) });
  }
  picture.close();
};
