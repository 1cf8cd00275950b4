// Runs before the page does.

// With no graphics card a frame takes most of a second, and every move of the mouse waits for one.
for (const name of ["drawElements", "drawArrays", "drawElementsInstanced", "clear"]) {
  const draw = WebGL2RenderingContext.prototype[name];
  WebGL2RenderingContext.prototype[name] = function (...given) {
    if (window.drawing) draw.apply(this, given);
  };
}

// The newest that the page has been told on each channel.
window.told = {};
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => Object.assign(told, JSON.parse(data)));
  }
};

window.notes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function () {
  notes++;
  start.call(this);
};

window.drawn = async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
};

/** Nothing, unless it is on show and stays where it is while frames are drawn. */
window.steadyBox = async (element) => {
  const before = JSON.stringify(element.getBoundingClientRect());
  await drawn();
  const box = element.getBoundingClientRect();
  return element.checkVisibility() && JSON.stringify(box) === before ? box.toJSON() : null;
};
