// Formatting and parsing the text that the user sees.
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A role or a part in words: `leftUpperArm` gives `left upper arm`. */
export const inWords = (name: string): string => name.replace(/[A-Z]/g, " $&").toLowerCase();

export const count = (number: number, thing: string): string =>
  `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export const rounded = (value: number, decimals = 2): number => Number(value.toFixed(decimals)) + 0;

export function timecode(seconds: number): string {
  const tenths = Math.floor(Math.max(seconds, 0) * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The last part of a path on the server, which may run on Windows. */
export const fileName = (path: string): string => path.replace(/^.*[/\\]/s, "");

export const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Reads a number as people type it, with a decimal comma or a point. */
export function parsedNumber(text: string): number | undefined {
  const value = Number(text.replace(",", ".").replace("−", "-"));
  return text.trim() && Number.isFinite(value) ? value : undefined;
}

/** Turns a service's error into a sentence, with the control's `label` for a parameter's name. */
export function refusal(text: string, label = ""): string {
  const named = text.replace(/^parameter '(\w+)'/, (_, name) => label || name.replaceAll("_", " "));
  return /^\S+\.\w/.test(named) ? named : capitalised(named); // a file's name stays as it is
}
