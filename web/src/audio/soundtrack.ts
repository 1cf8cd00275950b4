// The shot's audio, decoded.

import { computed, signal } from "@preact/signals";
import { connection, latest } from "../editor";
import { fetchOk } from "../http";
import type { Span } from "../timeline/strip-times";
import { toast } from "../ui/toast";
import { reasonOf, refusal } from "../ui/words";

const SAMPLE_RATE = 48_000;
export const PEAKS_A_SECOND = 500;
const LARGEST = 128 * 2 ** 20;

export const track = computed(() => latest.audio ?? { name: "", id: 0, offset: 0, volume: 1 });
/** The decoded audio, with its waveform's peaks scaled so that the loudest is 1. */
export const sound = signal<{ buffer: AudioBuffer; peaks: Float32Array } | undefined>(undefined);
/** The start and the end of the audio, in the shot's seconds. */
export const soundSpan = computed<Span>(() => [
  track.value.offset,
  track.value.offset + (sound.value?.buffer.duration ?? 0),
]);

computed(() => track.value.id).subscribe(fetchSound);
// Audio that failed to load, as when the graph stopped, is tried again once that is back.
connection.onLink((open) => open && !sound.value && fetchSound());

async function fetchSound(): Promise<void> {
  const { id, name } = track.value;
  sound.value = undefined;
  if (!name) return;
  try {
    const response = await fetchOk(connection.route("/audio"));
    const buffer = await decoded(await response.arrayBuffer());
    if (track.value.id === id) sound.value = { buffer, peaks: peaksOf(buffer) };
  } catch (error) {
    if (track.value.id === id) toast(`${name}: ${reasonOf(error)}`);
  }
}

/** The part of a span of the shot that the audio covers, if any. */
export function heardIn([from, to]: Span): Span | undefined {
  const [first, last] = [Math.max(from, soundSpan.value[0]), Math.min(to, soundSpan.value[1])];
  return first < last ? [first, last] : undefined;
}

/** Plays the audio for a span of the shot into a node, from `when` on that node's clock. */
export function playSpan(into: AudioNode, when: number, span: Span, speed = 1) {
  const heard = heardIn(span);
  if (!heard) return undefined;
  const source = new AudioBufferSourceNode(into.context, {
    buffer: sound.value?.buffer,
    playbackRate: speed,
  });
  source.connect(into);
  source.start(
    when + (heard[0] - span[0]) / speed,
    heard[0] - track.value.offset,
    heard[1] - heard[0],
  );
  return source;
}

/** Renders the audio for part of the shot, with silence where the audio does not reach. */
export function mixed(from: number, seconds: number): Promise<AudioBuffer> {
  const context = new OfflineAudioContext(2, Math.round(seconds * SAMPLE_RATE), SAMPLE_RATE);
  const gain = new GainNode(context, { gain: track.value.volume });
  gain.connect(context.destination);
  playSpan(gain, 0, [from, from + seconds]);
  return context.startRendering();
}

export const isAudio = ({ name, type }: File): boolean =>
  type.startsWith("audio/") || /\.(wav|mp3|ogg|oga|opus|flac|m4a)$/i.test(name);

/** Uploads an audio file. It is decoded first, so that an unplayable file replaces nothing. */
export async function sendAudio(file: File): Promise<void> {
  toast("Opening…");
  try {
    if (file.size > LARGEST) throw new Error("is larger than the limit of 128 MB");
    await decoded(await file.arrayBuffer());
    const address = connection.route("/audio", { name: file.name });
    const problem = await (await fetch(address, { method: "POST", body: file })).text();
    toast(problem ? refusal(problem) : `The audio is ${file.name}`);
  } catch (error) {
    toast(`${file.name}: ${reasonOf(error)}`);
  }
}

async function decoded(content: ArrayBuffer): Promise<AudioBuffer> {
  try {
    return await new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(content);
  } catch {
    throw new Error("this browser cannot play it; convert it to WAV, MP3, Ogg or FLAC");
  }
}

function peaksOf(buffer: AudioBuffer): Float32Array<ArrayBuffer> {
  const width = SAMPLE_RATE / PEAKS_A_SECOND;
  const peaks = new Float32Array(Math.ceil(buffer.length / width));
  for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
    const samples = buffer.getChannelData(channel);
    for (let at = 0; at < samples.length; at++) {
      const bin = Math.floor(at / width);
      peaks[bin] = Math.max(peaks[bin], Math.abs(samples[at]));
    }
  }
  const loudest = peaks.reduce((most, peak) => Math.max(most, peak), 0.01);
  return peaks.map((peak) => peak / loudest);
}
