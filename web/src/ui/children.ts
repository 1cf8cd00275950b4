// Updates to the DOM that keep existing elements. The graph often repeats its state, and an element
// that is replaced loses its press, its drag and its focus.
const madeFrom = new WeakMap<Element, string>();

/** Gives `parent` these children in this order, without touching those already in place. */
export function arrange(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Shows a child for each item, and reuses it for as long as an equal item is listed. So the element
 * that `make` builds must depend on its item alone.
 */
export function showEach<T, E extends Element>(
  parent: Element,
  items: readonly T[],
  make: (item: T) => E,
): E[] {
  const spare = new Map([...parent.children].map((child) => [madeFrom.get(child), child as E]));
  const children = items.map((item) => {
    const key = JSON.stringify(item);
    const child = spare.get(key) ?? make(item);
    spare.delete(key);
    madeFrom.set(child, key);
    return child;
  });
  arrange(parent, children);
  return children;
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
