export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** An element. Strings become text nodes, so users' names are never read as markup. */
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

const ICONS = {
  play: "M5 3v10l8-5z",
  pause: "M4 3h3v10H4zm5 0h3v10H9z",
  previous: "M3 3h2v4.5L13 3v10L5 8.5V13H3z",
  next: "M13 3h-2v4.5L3 3v10l8-4.5V13h2z",
  close: "m4 3-1 1 4 4-4 4 1 1 4-4 4 4 1-1-4-4 4-4-1-1-4 4z",
};

export function iconButton(icon: keyof typeof ICONS, name: string, press: () => void) {
  const element = Object.assign(button("", press), { className: "icon" });
  setIcon(element, icon, name);
  return element;
}

export function setIcon(element: HTMLElement, icon: keyof typeof ICONS, name: string): void {
  element.ariaLabel = element.title = name;
  element.style.setProperty("--icon", `path("${ICONS[icon]}")`);
}

/** Keys that go to a field are not shortcuts. */
export function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement && target.type === "text";
}

export function setPressed(element: HTMLElement, pressed: boolean): void {
  element.ariaPressed = String(pressed);
}

export function toggle(label: string, overlay: { visible: boolean }): HTMLElement {
  const element = button(label, () => {
    overlay.visible = !overlay.visible;
    setPressed(element, overlay.visible);
  });
  setPressed(element, overlay.visible);
  return element;
}

export const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
