import type { TimelineRemote } from "../posing/remote";
import type { FrameView } from "../timeline/frame-view";
import { el } from "../ui/dom";
import { onScrub } from "../ui/scrub";
import { waveform } from "./waveform";

/** The audio under the posing timeline's keys, zoomed as they are. A drag on it scrubs. */
export function audioUnderKeys(remote: TimelineRemote, view: FrameView): HTMLElement {
  const needle = el("i", "needle");
  const shown = (width: number) => {
    needle.style.left = `${Math.round(view.x(remote.state.frame))}px`;
    return [0, width].map((x) => view.frameAt(x) / remote.state.fps);
  };
  const lane = el("div", "audio-lane", waveform(shown), needle);
  onScrub(lane, ({ offsetX }) => remote.seek(view.frameAt(offsetX)));
  return lane;
}
