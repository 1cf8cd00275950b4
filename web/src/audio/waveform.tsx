import { edit, inspected, isInspected, recording, showing } from "../editor";
import { type Brush, Lane, Picture, SpanBar, scale } from "../timeline/lanes";
import { playhead } from "../timeline/playhead";
import { Button } from "../ui/controls";
import { PEAKS_A_SECOND, sound, soundSpan, track } from "./soundtrack";

const [BEHIND, AHEAD] = [1, 4]; // seconds of waveform that the prompter shows

/** The audio's lane. Once selected in the shot it can be dragged; otherwise a drag scrubs. */
export function AudioLane() {
  if (!sound.value) return null;
  const choose = () => (inspected.value = { kind: "audio" });
  const head = (
    <Button icon="audio" class="name" on={isInspected("audio")} act={choose}>
      <span>{track.value.name}</span>
    </Button>
  );
  const shown = (brush: Brush, width: number, height: number) =>
    paint(
      brush,
      [0, width].map((x) => scale.value.secondsAt(x)),
      width,
      height,
    );
  return (
    <Lane class="audio" head={head}>
      <Picture label="The audio's waveform" paint={shown} />
      {showing.value === "shot" && isInspected("audio") && (
        <SpanBar
          snaps
          chosen
          label={track.value.name}
          span={soundSpan.value}
          set={([start, end]) =>
            edit("adjust_audio", {
              offset:
                start === soundSpan.value[0] ? end - (sound.value?.buffer.duration ?? 0) : start,
            })
          }
        />
      )}
    </Lane>
  );
}

/** A scrolling waveform during a take, so that the performer sees what is coming. */
export function Prompter() {
  if (!sound.value || !recording.value) return null;
  const coming = (brush: Brush, width: number, height: number) =>
    paint(brush, [playhead.value - BEHIND, playhead.value + AHEAD], width, height);
  return (
    <div id="prompter" class="panel" style={`--now: ${(100 * BEHIND) / (BEHIND + AHEAD)}%`}>
      <Picture label="The audio to come" paint={coming} />
    </div>
  );
}

/** Paints the waveform between two times of the shot. */
function paint(brush: Brush, [from, to]: number[], width: number, height: number): void {
  const [peaks, bins] = [sound.value?.peaks ?? [], ((to - from) * PEAKS_A_SECOND) / width];
  // Each column has the same peaks wherever it is drawn, so that it does not flicker as it scrolls.
  const start = Math.round(((from - track.value.offset) * PEAKS_A_SECOND) / bins);
  for (let x = 0; x < width; x++) {
    const first = Math.floor((start + x) * bins);
    const end = Math.min(Math.max(Math.floor((start + x + 1) * bins), first + 1), peaks.length);
    if (!(end > 0 && first < end)) continue;
    let peak = 0;
    for (let bin = Math.max(first, 0); bin < end; bin++) peak = Math.max(peak, peaks[bin]);
    const size = Math.max(peak * (height - 2), 1);
    brush.fillRect(x, (height - size) / 2, 1, size);
  }
}
