import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Button, Buttons } from "../ui/controls";
import { Line } from "../ui/status";
import {
  calibrateFace,
  cameraOn,
  cameraState,
  face,
  faceWanted,
  hands,
  hasFace,
  stopCamera,
  video,
} from "./camera";

const WIDTH = 244;
const FINGERS = [1, 5, 9, 13, 17].map((base) => [0, base, base + 1, base + 2, base + 3]);

/** What the camera sees, as in a mirror, and what is wrong. */
export function CameraPreview() {
  const [level, message] = cameraState.value;
  if (!message) return null;
  return (
    <section class="panel" id="camera">
      {cameraOn.value && <Picture />}
      <div class="group" role="status">
        <Line level={level} message={message} />
        <Button icon="close" label="Put the camera away" act={() => stopCamera()} />
      </div>
      {cameraOn.value && (
        <Buttons>
          <Button
            on={faceWanted.value && hasFace.value}
            disabled={!hasFace.value}
            title={hasFace.value ? "Track your face too" : "This character has no face to move"}
            act={() => (faceWanted.value = !faceWanted.value)}
          >
            Face
          </Button>
          <Button
            disabled={!face.found.value?.length}
            title="Look at the screen with your face at rest, and press this"
            act={calibrateFace}
          >
            Set neutral
          </Button>
        </Buttons>
      )}
    </section>
  );
}

function Picture() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useSignalEffect(() => {
    const [seen, faces] = [hands.found.value ?? [], face.found.value ?? []];
    const pen = canvas.current?.getContext("2d");
    if (!pen || !video.videoWidth) return;
    const scale = WIDTH / video.videoWidth;
    pen.canvas.height = Math.round(scale * video.videoHeight);
    pen.setTransform(-scale, 0, 0, scale, WIDTH, 0);
    pen.drawImage(video, 0, 0);
    const colour = (name: string) => getComputedStyle(pen.canvas).getPropertyValue(name);
    [pen.lineWidth, pen.lineJoin, pen.fillStyle] = [2 / scale, "round", colour("--good")];
    for (const { rightness, points } of seen) {
      pen.strokeStyle = colour(rightness > 0 ? "--right" : "--left");
      for (const finger of FINGERS) {
        pen.beginPath();
        for (const [x, y] of finger.map((at) => points[at])) pen.lineTo(x, y);
        pen.stroke();
      }
    }
    for (const [x, y] of faces[0]?.points ?? []) pen.fillRect(x, y, 0.7 / scale, 0.7 / scale);
  });
  return <canvas ref={canvas} width={WIDTH} aria-label="What the camera sees" />;
}
