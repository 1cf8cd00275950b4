import type { Side } from "../protocol";

/** The clicks and the controllers' pulses that confirm a press or a grip in VR. */
export class Feedback {
  session?: XRSession;
  private readonly audio = new AudioContext();

  press(side: Side): void {
    this.click(1300, 0.25, 0.06);
    this.pulse(side);
  }

  /** The tick as a finger scrubs past a frame. */
  tick(): void {
    this.click(2200, 0.06, 0.02);
  }

  grip(side: Side, taken: boolean): void {
    this.click(taken ? 330 : 240, 0.2, 0.1);
    this.pulse(side);
  }

  private click(frequency: number, gain: number, seconds: number): void {
    const { audio } = this;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    const end = audio.currentTime + seconds;
    volume.gain.setValueAtTime(gain, audio.currentTime).exponentialRampToValueAtTime(0.001, end);
    note.connect(volume).connect(audio.destination);
    note.start();
    note.stop(end);
  }

  private pulse(side: Side): void {
    for (const { handedness, gamepad } of this.session?.inputSources ?? []) {
      if (handedness === side) gamepad?.hapticActuators?.[0]?.pulse(0.4, 25);
    }
  }
}
