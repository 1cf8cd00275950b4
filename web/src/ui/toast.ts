import { byId } from "./dom";

let timer: number | undefined;

export const reasonOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** Takes this text down, unless another has replaced it. */
export function withdraw(text: string): void {
  if (byId("toast").textContent === text) toast("");
}

/** Stays for as long as its text takes to read. An empty text hides it. */
export function toast(text: string): void {
  const output = Object.assign(byId("toast"), { textContent: text, hidden: !text });
  clearTimeout(timer);
  timer = window.setTimeout(() => Object.assign(output, { hidden: true }), 4000 + 60 * text.length);
}
