/** Calls `follow` from a press on the element until the release, wherever the pointer goes. */
export function onScrub(element: HTMLElement, follow: (event: PointerEvent) => void): void {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    follow(event);
  };
  element.onpointermove = (event) => {
    if (element.hasPointerCapture(event.pointerId)) follow(event);
  };
}
