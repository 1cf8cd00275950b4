import { button, el, iconButton, row } from "../ui/dom";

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

export function primary(label: string, press: () => void): HTMLButtonElement {
  return Object.assign(button(label, press), { className: "primary" });
}

/** A row with a list to choose from. */
export function choice<T>(label: string, options: [T, string][], first?: T) {
  const select = el("select", "", ...options.map(([, name]) => new Option(name)));
  select.ariaLabel = label;
  select.selectedIndex = Math.max(
    options.findIndex(([value]) => value === first),
    0,
  );
  return { element: row(label, select), select, value: () => options[select.selectedIndex][0] };
}

export function hint(text: string): HTMLElement {
  return el("small", "hint", text);
}
