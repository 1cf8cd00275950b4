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

export function setPressed(element: HTMLElement, pressed: boolean): void {
  element.ariaPressed = String(pressed);
}

export const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
