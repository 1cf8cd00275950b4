// The graph repeats itself, and an element that is replaced loses its press, its drag and its focus.
const madeFrom = new WeakMap<Element, string>();

/** Gives it these children in this order. Those that are in order already are not touched. */
export function arrange(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** A child for each item, which lasts as long as an equal item does. `make` may rely on no more. */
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
