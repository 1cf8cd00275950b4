import { el, iconButton } from "../ui/dom";

/** A few choices and one thing to do with them. It is in the page only while it is open. */
export function ask(title: string, ...parts: Node[]): HTMLDialogElement {
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el("dialog", "panel shot-dialog", el("h2", "", title, close), ...parts);
  dialog.ariaLabel = title;
  dialog.onclose = () => dialog.remove();
  dialog.onkeydown = (event) => event.stopPropagation(); // they are no shortcuts here
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector<HTMLElement>(".primary")?.focus();
  return dialog;
}

/** Closes the dialog if its call is done, and otherwise says there why not. */
export async function submit(
  dialog: HTMLDialogElement,
  problem: HTMLElement,
  call: (refused: (text: string) => void) => Promise<boolean>,
): Promise<void> {
  if (dialog.ariaBusy) return;
  dialog.ariaBusy = "true";
  if (await call((text) => problem.replaceChildren(text))) dialog.close();
  dialog.ariaBusy = null;
}
