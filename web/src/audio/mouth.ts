const [QUIETEST, NOISIEST] = [-62, -38]; // the range of a room's noise, in decibels
const [GATE, RANGE] = [8, 14]; // decibels: from noise to speech, and on to a wide mouth
const [OPENING, CLOSING] = [0.012, 0.04]; // seconds

const REST = { aa: 0, ee: 0, ih: 0, oh: 0, ou: 0, ss: 0 };
const fraction = (value: number, low: number, high: number) =>
  Math.min(Math.max((value - low) / (high - low), 0), 1);

/** Estimates visemes from live sound: loudness opens the mouth, and the formants shape it. */
export class Mouth {
  private noise = QUIETEST;
  private loud = -30;
  private readonly shown = { ...REST };

  /** Gives the visemes for the next samples. `spectrum` is in decibels, in bins `hertz` apart. */
  step(samples: Float32Array, spectrum: Float32Array, hertz: number, seconds: number) {
    const power = samples.reduce((sum, one) => sum + one * one, 0) / samples.length;
    const level = 10 * Math.log10(power + 1e-12);
    this.noise = Math.max(Math.min(this.noise + 4 * seconds, level, NOISIEST), QUIETEST);
    this.loud = Math.max(this.loud - 3 * seconds, level, this.noise + GATE + RANGE);
    const open = fraction(level, Math.max(this.noise + GATE, this.loud - 30), this.loud - 3);

    const band = (low: number, high: number) => {
      const bins = spectrum.subarray(Math.round(low / hertz), Math.round(high / hertz));
      return Math.sqrt(bins.reduce((sum, one) => sum + 10 ** (one / 10), 1e-20));
    };
    const [close, wide, front] = [band(150, 550), band(550, 1400), band(1700, 3300)];
    const hiss = fraction(band(4000, 8000) / (close + wide + front), 0.3, 1);
    const jaw = fraction(wide / (close + wide), 0.15, 0.55);
    const spread = fraction(front / (wide + front), 0.3, 0.6);
    const round = (1 - hiss) * (1 - spread);
    const wanted = {
      aa: round * Math.max(2 * jaw - 1, 0),
      oh: round * (1 - Math.abs(2 * jaw - 1)),
      ou: round * Math.max(1 - 2 * jaw, 0),
      ee: (1 - hiss) * spread * jaw,
      ih: (1 - hiss) * spread * (1 - jaw),
      ss: hiss,
    };
    for (const name of Object.keys(REST) as (keyof typeof REST)[]) {
      const gap = open * wanted[name] - this.shown[name];
      const value =
        this.shown[name] + gap * (1 - Math.exp(-seconds / (gap > 0 ? OPENING : CLOSING)));
      this.shown[name] = value < 0.005 ? 0 : value;
    }
    return { ...this.shown };
  }
}
