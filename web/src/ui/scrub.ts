/** Follows the pointer from a press on it until the release, wherever it goes meanwhile. */
export function onScrub(element: HTMLElement, follow: (event: PointerEvent) => void): void {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    follow(event);
  };
  element.onpointermove = (event) => {
    if (element.hasPointerCapture(event.pointerId)) follow(event);
  };
}
