import {
  AudioBufferSource,
  BufferTarget,
  CanvasSource,
  getFirstEncodableAudioCodec,
  getFirstEncodableVideoCodec,
  Mp4OutputFormat,
  Output,
  QUALITY_HIGH,
  WebMOutputFormat,
} from "mediabunny";

export interface Film {
  canvas: HTMLCanvasElement;
  fps: number;
  frames: number;
  sound?: AudioBuffer;
  /** Puts that frame on the canvas. */
  draw(frame: number): Promise<void>;
}

/**
 * Encodes a video, and gives the file and its suffix. Frames are stamped by their numbers, so it
 * does not matter how long each takes to draw.
 */
export async function encoded(film: Film, signal: AbortSignal): Promise<[Blob, string]> {
  const { canvas, fps, frames, sound } = film;
  const size = { width: canvas.width, height: canvas.height };
  const codec = await getFirstEncodableVideoCodec(["avc", "vp9", "vp8"], size);
  const audioCodec = await getFirstEncodableAudioCodec(
    codec === "avc" ? ["aac", "opus"] : ["opus"],
  );
  if (!codec || (sound && !audioCodec))
    throw new Error("This browser cannot encode video; use a recent Chrome, Edge or Firefox");
  const format = codec === "avc" ? new Mp4OutputFormat() : new WebMOutputFormat();
  const output = new Output({ format, target: new BufferTarget() });
  const pictures = new CanvasSource(canvas, { codec, bitrate: QUALITY_HIGH });
  output.addVideoTrack(pictures, { frameRate: fps });
  const sounds =
    sound && audioCodec && new AudioBufferSource({ codec: audioCodec, bitrate: 160_000 });
  if (sounds) output.addAudioTrack(sounds);
  try {
    await output.start();
    if (sounds) await sounds.add(sound).then(() => sounds.close());
    for (let frame = 0; frame < frames; frame++) {
      signal.throwIfAborted();
      await film.draw(frame);
      await pictures.add(frame / fps, 1 / fps);
      await yieldToPage();
    }
    await output.finalize();
  } catch (error) {
    await output.cancel();
    throw error;
  }
  const file = new Blob([output.target.buffer as ArrayBuffer], { type: format.mimeType });
  return [file, format.fileExtension];
}

/** Lets the page handle events. A timer would wait a whole second in a hidden tab. */
function yieldToPage(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((done) => Object.assign(port1, { onmessage: done })).then(() => port1.close());
}
