// Drives the mouth from the microphone. Only the mouth's shape leaves the page, never sound.
import { signal } from "@preact/signals";
import { connection } from "../editor";
import { Mouth } from "./mouth";

const PROBLEMS: Record<string, string> = {
  NotAllowedError: "The microphone was refused. Allow it in the address bar, and try again.",
  NotFoundError: "There is no microphone.",
  NotReadableError: "Another program has the microphone.",
};

export const listening = signal(false);
export const microphoneProblem = signal("");
let close = () => {};

export function stopListening(problem = ""): void {
  close();
  [close, listening.value, microphoneProblem.value] = [() => {}, false, problem];
}

export async function listen(): Promise<void> {
  stopListening();
  try {
    // Each of these filters would add delay.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    follow(await navigator.mediaDevices.getUserMedia({ audio }));
  } catch (error) {
    stopListening(PROBLEMS[(error as Error).name] ?? "The microphone cannot be opened.");
  }
}

function follow(stream: MediaStream): void {
  const [context, mouth] = [new AudioContext(), new Mouth()];
  const analyser = new AnalyserNode(context, { fftSize: 1024, smoothingTimeConstant: 0 });
  const spectrum = new Float32Array(analyser.frequencyBinCount);
  // Use the audio's own clock, since timers and frames slow down in a hidden tab.
  const clock = context.createScriptProcessor(512, 1, 1);
  clock.onaudioprocess = ({ inputBuffer }) => {
    analyser.getFloatFrequencyData(spectrum);
    const hertz = context.sampleRate / analyser.fftSize;
    const samples = inputBuffer.getChannelData(0);
    const visemes = mouth.step(samples, spectrum, hertz, inputBuffer.duration);
    connection.send({ type: "mouth", visemes });
  };
  context.createMediaStreamSource(stream).connect(analyser).connect(clock);
  clock.connect(context.destination); // or it would not run; it writes silence
  const tracks = stream.getTracks();
  for (const track of tracks) track.onended = () => stopListening("The microphone was unplugged.");
  close = () => {
    clock.onaudioprocess = null;
    for (const track of tracks) track.stop();
    context.close();
    connection.send({ type: "mouth", visemes: {} });
  };
  listening.value = true;
}
