import type { Connection } from "../connection";
import type { AudioTrack } from "../generated";
import { reasonOf, toast } from "../ui/toast";

export const SAMPLE_RATE = 48_000;
export const PEAKS_A_SECOND = 500;
export const SUFFIXES = [".wav", ".mp3", ".ogg", ".oga", ".opus", ".flac", ".m4a"];

const LARGEST = 128 * 2 ** 20;
const NONE: AudioTrack = { name: "", id: 0, offset: 0, volume: 1, lead: 0 };

/** The project's audio, decoded. */
class Soundtrack {
  track = NONE;
  buffer?: AudioBuffer;
  /** From 0 to 1, which is the loudest. */
  peaks = new Float32Array();
  /** The one that was last removed or replaced, which this tab can put back. */
  former?: { file: File; track: AudioTrack };
  private file?: File;

  follow(connection: Connection): void {
    connection.on("audio", async (track) => {
      const isNew = track.id !== this.track.id;
      if (isNew && this.file) this.former = { file: this.file, track: this.track };
      this.track = track;
      if (!isNew) return;
      this.use(undefined);
      if (!track.name) return;
      try {
        const response = await fetch(connection.route("/audio"));
        if (!response.ok) throw new Error(await response.text());
        const file = new File([await response.blob()], track.name);
        const buffer = await decoded(await file.arrayBuffer());
        if (this.track.id === track.id) this.use(buffer, file);
      } catch (error) {
        if (this.track.id === track.id) toast(`${track.name}: ${reasonOf(error)}`);
      }
    });
  }

  /** Sounds it from `when` on that context's clock, for this part of the shot. */
  voice(into: AudioNode, when: number, [from, to]: [number, number], speed = 1) {
    const offset = this.begins;
    const [first, last] = [Math.max(from, offset), Math.min(to, offset + this.duration)];
    if (first >= last) return undefined;
    const voice = new AudioBufferSourceNode(into.context, {
      buffer: this.buffer,
      playbackRate: speed,
    });
    voice.connect(into);
    voice.start(when + (first - from) / speed, first - offset, last - first);
    return voice;
  }

  /** This part of the shot as it is heard, with silence where the track does not reach. */
  mixed(from: number, seconds: number): Promise<AudioBuffer> {
    const context = new OfflineAudioContext(2, Math.round(seconds * SAMPLE_RATE), SAMPLE_RATE);
    const gain = new GainNode(context, { gain: this.track.volume });
    gain.connect(context.destination);
    this.voice(gain, 0, [from, from + seconds]);
    return context.startRendering();
  }

  /** In the time of what is on the stage. */
  get begins(): number {
    return this.track.offset - this.track.lead;
  }

  get duration(): number {
    return this.buffer?.duration ?? 0;
  }

  private use(buffer?: AudioBuffer, file?: File): void {
    [this.buffer, this.file] = [buffer, file];
    this.peaks = buffer ? peaksOf(buffer) : new Float32Array();
    document.body.toggleAttribute("data-audio", Boolean(buffer));
  }
}

export const soundtrack = new Soundtrack();

export const isAudio = ({ name, type }: File): boolean =>
  type.startsWith("audio/") || SUFFIXES.some((suffix) => name.toLowerCase().endsWith(suffix));

/** It is decoded first, so that a file which cannot be played replaces nothing. */
export async function sendAudio(connection: Connection, file: File): Promise<void> {
  toast("Opening…");
  try {
    if (file.size > LARGEST) throw new Error("is larger than the limit of 128 MB");
    await decoded(await file.arrayBuffer());
    const address = connection.route("/audio", { name: file.name });
    const refusal = await (await fetch(address, { method: "POST", body: file })).text();
    if (refusal) toast(refusal);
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
