// An emulated headset and its wearer. It runs after iwer, and before the page.
window.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true, visibilityMask: null });
device.installRuntime({ forceInstall: true });

// three.js shows its scenes and renderers to its developer tools, so the page needs no door for tests.
const scenes = [];
window.__THREE_DEVTOOLS__ = new EventTarget();
__THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
  if (detail.isScene) scenes.push(detail);
  if (!detail.isWebGLRenderer) return;
  // With no graphics card a frame can take seconds, so the stage is drawn only to be looked at.
  const render = detail.render;
  detail.render = (scene, camera) => {
    if (window.drawing) render.call(detail, scene, camera);
    else scene.updateMatrixWorld();
  };
});
window.named = (name) => scenes[0].getObjectByName(name);

// What the page has been told, and a way to cut it off.
window.told = {};
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(window.cut ? address.replace("/socket", "/nowhere") : address);
    this.addEventListener("message", ({ data }) => Object.assign(told, JSON.parse(data)));
    window.socket = this;
  }
};

window.notes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function () {
  notes++;
  start.call(this);
};

const point = (place) => scenes[0].position.clone().fromArray(place);
const room = () => named("Menu").parent;
const fromStage = (place) => room().children[0].worldToLocal(place).toArray();
const input = (side) => (device.primaryInputMode === "hand" ? device.hands : device.controllers)[side];

/** From where the emulator has a hand, to the middle of these fingers' tips in that pose. */
function offset(side, pose, fingers) {
  if (device.primaryInputMode !== "hand") return [0, 0, 0];
  const { jointTransforms } = device.hands[side][IWER.P_HAND_INPUT].poses[pose];
  const mean = (at) =>
    fingers.reduce((sum, name) => sum + jointTransforms[`${name}-tip`].offsetMatrix[at], 0) /
    fingers.length;
  return [(side === "left" ? 1 : -1) * mean(12), mean(13), mean(14)];
}

window.wearer = {
  /** Places are in the headset's own space: right, up and back. */
  on: (name, place) => fromStage(named(name).localToWorld(point(place))),
  inRig: (place, scale) => fromStage(point(place).multiplyScalar(scale)),
  /** Until the page has had a frame with whatever was changed. */
  frame: () => new Promise((drawn) => device.activeSession.requestAnimationFrame(() => drawn())),
  /** Both eyes' view, as a PNG's address. */
  async picture() {
    window.drawing = true;
    await this.frame();
    window.drawing = false;
    return document.getElementById("stage").toDataURL();
  },
  look(down, left = 0) {
    const [[sx, cx], [sy, cy]] = [-down, left].map((a) => [Math.sin(a / 2), Math.cos(a / 2)]);
    device.quaternion.set(cy * sx, sy * cx, -sy * sx, cy * cx);
    return this.frame();
  },
  put(places, pinching) {
    for (const [side, place] of Object.entries(places)) {
      const own = pinching
        ? offset(side, "pinch", ["thumb", "index-finger"])
        : offset(side, "default", ["index-finger"]);
      input(side).position.set(...place.map((part, axis) => part - own[axis]));
    }
    return this.frame();
  },
  press(sides, button, value) {
    for (const side of sides) {
      if (device.primaryInputMode === "hand") input(side).updatePinchValue(value);
      else input(side).updateButtonValue(button, value);
    }
    return this.frame();
  },
  /** A fingertip along a path in a thing's own frame, one place for each frame drawn. */
  async trace(side, name, path) {
    for (const place of path.map((one) => this.on(name, one))) await this.put({ [side]: place });
  },
};
