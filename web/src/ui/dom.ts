// Helpers and icons for the panels that are built directly on the DOM, without Preact.
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Creates an element. Strings become text nodes, so users' names are never read as markup. */
export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function button(label: string, press: () => void, title = ""): HTMLButtonElement {
  return Object.assign(el("button", "", label), { onclick: press, title });
}

export function primary(label: string, press: () => void, title = ""): HTMLButtonElement {
  return Object.assign(button(label, press, title), { className: "primary" });
}

export const hint = (text = ""): HTMLElement => el("small", "hint", text);

export function panel(title: string | (Node | string)[], ...parts: Node[]): HTMLElement {
  return el("section", "panel", el("h2", "", ...[title].flat()), ...parts);
}

const ICONS = {
  add: "M7.2 2.5h1.6v4.7h4.7v1.6H8.8v4.7H7.2V8.8H2.5V7.2h4.7z",
  camera:
    "M2 3.5h8a1 1 0 0 1 1 1v2l4-2.5v8l-4-2.5v2a1 1 0 0 1-1 1H2a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1z",
  character: "M8 1a2 2 0 1 0 0 4 2 2 0 0 0 0-4M2.5 6h11v1.6H10V15H8.6v-4H7.4v4H6V7.6H2.5z",
  copy: "M2 2h8v2H4v6H2zm3.5 3.5H14V14H5.5z",
  delete: "M6 1.5h4V3h3.5v1.5h-11V3H6zM3.7 5.5h8.6l-.7 9H4.4z",
  help: "M4.5 5.5a3.5 3.5 0 1 1 5.2 3c-.6.4-.8.6-.8 1.7H7.1c0-1.8.6-2.5 1.6-3.2a1.7 1.7 0 1 0-2.4-1.5zM7 11.5h2v2H7z",
  more: "M2 7h2.2v2.2H2zm4.9 0h2.2v2.2H6.9zm4.9 0H14v2.2h-2.2z",
  prop: "M8 1l6 3-6 3-6-3zM1.5 5l6 3v7l-6-3zm13 0v7l-6 3V8z",
  shot: "M1.5 7h13v7h-13zM1.2 3.8l12.7-2.3.5 2.3L1.7 6.1z",
  split: "M1 5h5v6H1zm9 0h5v6h-5zM7.4 1h1.2v14H7.4z",
  audio: "M6 2.5 14 1v9.5A2.25 2.25 0 1 1 12.5 8.4V4.3l-5 .95V12A2.25 2.25 0 1 1 6 9.9z",
  video: "M1 2.5h14v11H1zM6.3 5.2v5.6L11 8z",
  play: "M5 3v10l8-5z",
  pause: "M4 3h3v10H4zm5 0h3v10H9z",
  previous: "M3 3h2v4.5L13 3v10L5 8.5V13H3z",
  next: "M13 3h-2v4.5L3 3v10l8-4.5V13h2z",
  close: "m4 3-1 1 4 4-4 4 1 1 4-4 4 4 1-1-4-4 4-4-1-1-4 4z",
  loop: "M2 8V4h9V1.5L14.5 4.75 11 8V5.5H3.5V8zm12 0v4H5v2.5L1.5 11.25 5 8v2.5h7.5V8z",
  undo: "M6 2 1.5 6 6 10V7h4a2.5 2.5 0 0 1 0 5H7v2h3a4.5 4.5 0 0 0 0-9H6z",
  redo: "m10 2 4.5 4L10 10V7H6a2.5 2.5 0 0 0 0 5h3v2H6a4.5 4.5 0 0 1 0-9h4z",
  move: "M8 0 5 3.5h2.2v3.7H3.5V5L0 8l3.5 3V8.8h3.7v3.7H5L8 16l3-3.5H8.8V8.8h3.7V11L16 8l-3.5-3v2.2H8.8V3.5H11z",
  turn: "M8 2a6 6 0 1 0 5.8 7.5h-1.9A4.2 4.2 0 1 1 11 5L9 7h5.5V1.5l-2.2 2.2A6 6 0 0 0 8 2z",
  pin: "M4.5 1h7v1.5h-1v4L13 9v1.5H8.7V14L8 16l-.7-2v-3.5H3V9l2.5-2.5v-4h-1z",
};

export type Icon = keyof typeof ICONS;
export const iconStyle = (icon: Icon): string => `--icon: path("${ICONS[icon]}")`;

export function iconButton(icon: Icon, name: string, press = () => {}) {
  const element = Object.assign(button("", press), { className: "icon" });
  setIcon(element, icon, name);
  return element;
}

/** Creates an SVG element. */
export function svg(tag: "svg" | "path", className = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.setAttribute("class", className);
  return element;
}

/** A row with a label and its controls. */
export function row(label: string, ...controls: (Node | string)[]): HTMLElement {
  return el("div", "row", el("span", "", label), ...controls);
}

export function setIcon(element: HTMLElement, icon: Icon, name: string): void {
  element.ariaLabel = element.title = name;
  element.style.setProperty("--icon", `path("${ICONS[icon]}")`);
}

export function setPressed(element: Element, pressed: boolean): void {
  element.ariaPressed = String(pressed);
}

const BLOB_MS = 60_000; // how long the browser is given to read a blob

/** Has the browser save a URL or a blob as a file of this name. */
export function download(source: string | Blob, name: string): void {
  const href = source instanceof Blob ? URL.createObjectURL(source) : source;
  Object.assign(el("a"), { href, download: name }).click();
  if (source instanceof Blob) setTimeout(() => URL.revokeObjectURL(href), BLOB_MS);
}
