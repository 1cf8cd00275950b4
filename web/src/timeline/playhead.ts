// The playhead. The editor keeps the time, except in Bend, where the mesh deformer does.
import { computed, effect, signal } from "@preact/signals";
import { bending, call, edit, latest, online, recording, shot, showing } from "../editor";
import { MESH_FPS } from "../generated";
import { Clock, type Report } from "./clock";
import type { Span } from "./strip-times";

export const fps = computed(() => (bending.value ? MESH_FPS : (shot.value?.fps ?? 24)));

export const report = computed<Report | undefined>(() => {
  const { transport } = latest;
  if (!transport || !online.value) return undefined;
  if (bending.value) {
    const { seconds = 0, playing = false } = latest.deform ?? {};
    const length = (latest.deformation?.deformation?.length ?? 0) / MESH_FPS;
    return { of: `mesh ${playing}`, seconds, speed: +playing, span: [0, length], loops: true };
  }
  const speed = transport.running ? transport.speed : 0;
  const span: Span = recording.value ? [0, Infinity] : transport.span;
  const of = [showing.value, transport.take, recording.value, speed].join();
  const loops = !recording.value && !(latest.timeline?.on_stage && !latest.timeline.loop);
  return { of, seconds: transport.playhead, speed, span, loops };
});

export const clock = new Clock();
effect(() => clock.hear(report.value, performance.now()));

export const running = computed(() => Boolean(report.value?.speed));
const [first, last] = [0, 1].map((end) => computed(() => report.value?.span[end] ?? 0));
export const span = computed<Span>(() => [first.value, last.value]);

const sought = signal<[number] | undefined>(undefined);
const coasting = signal(0);
/** The playhead in seconds. It runs on between the graph's reports, and leads them in a scrub. */
export const playhead = computed(
  () => sought.value?.[0] ?? (running.value ? coasting.value : (report.value?.seconds ?? 0)),
);
export const frame = computed(() => Math.round(playhead.value * fps.value));

/** Updates the playhead. Call it for each frame drawn. */
export function advancePlayhead(): void {
  const now = performance.now();
  coasting.value = clock.isRunning(now) ? clock.at(now) : (report.value?.seconds ?? 0);
}

/** Moves the playhead to a time in seconds, and pauses. */
export async function seek(to: number): Promise<void> {
  if (recording.value) return;
  const seconds = Math.max(to, 0);
  const own: [number] = [seconds];
  sought.value = own;
  await (bending.value ? call("mesh_deformer/seek", { seconds }) : edit("shot/seek", { seconds }));
  if (sought.value === own) sought.value = undefined;
}

export const seekFrame = (to: number) => seek(Math.round(to) / fps.value);

/** Plays or pauses. While live, it plays the newest take if there is one. */
export function togglePlaying(): Promise<boolean> | undefined {
  if (recording.value) return undefined;
  if (bending.value) return call(`mesh_deformer/${running.value ? "pause" : "play"}`);
  if (showing.value !== "live") return edit(running.value ? "shot/pause" : "shot/play");
  return latest.project?.takes.length ? edit("play", { loop: true }) : edit("shot/play");
}

/** Seeks to the nearest of these times after the playhead, or before it if `way` is -1. */
export function jump(times: number[], way: 1 | -1): Promise<void> | undefined {
  const ahead = times.filter((one) => (one - playhead.value) * way > 0.001);
  return ahead.length ? seek(way * Math.min(...ahead.map((one) => way * one))) : undefined;
}
