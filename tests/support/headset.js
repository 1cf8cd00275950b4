// An emulated headset and its wearer. It runs after iwer, and before the page.
window.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true, visibilityMask: null });
device.installRuntime({ forceInstall: true });

// A way to cut the page off.
const backlog = [];
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(window.cut ? address.replace("/socket", "/nowhere") : address);
    window.socket = this;
  }

  /** While the network is `stalled`, everything waits. */
  send(text) {
    if (text) backlog.push(text);
    while (!window.stalled && backlog.length) super.send(backlog.shift());
  }
};

const point = (at) => view.scene.position.clone().fromArray(at);
const room = () => named("Menu").parent;
const fromStage = (at) => room().tracking.worldToLocal(at).toArray();
const input = (side) => (device.primaryInputMode === "hand" ? device.hands : device.controllers)[side];

const [TIP, GRIP] = [["index-finger"], ["thumb", "index-finger"]];
const pinches = { left: 0, right: 0 };

/** From where the emulator has a hand, to the middle of these fingers' tips. */
function offset(side, fingers) {
  const sum = point([0, 0, 0]);
  if (device.primaryInputMode !== "hand") return sum;
  const { poses } = device.hands[side][IWER.P_HAND_INPUT];
  for (const name of fingers) {
    const [open, shut] = [poses.default, poses.pinch].map((pose) =>
      point([...pose.jointTransforms[`${name}-tip`].offsetMatrix].slice(12)),
    );
    sum.add(open.lerp(shut, pinches[side]));
  }
  return sum.setX(side === "left" ? sum.x : -sum.x).divideScalar(fingers.length);
}

function place(side, at, fingers) {
  input(side).position.set(...at.sub(offset(side, fingers)));
}

window.wearer = {
  /** Places are in the headset's own space: right, up and back. */
  on: (name, at) => fromStage(named(name).localToWorld(point(at))),
  inRig: (at, scale) => fromStage(point(at).multiplyScalar(scale)),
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
  put(places, gripping) {
    for (const [side, at] of Object.entries(places)) place(side, point(at), gripping ? GRIP : TIP);
    return this.frame();
  },
  /** A hand pinches, about the point between its tips. */
  press(sides, button, value) {
    for (const side of sides) {
      if (device.primaryInputMode === "hand") {
        const grip = offset(side, GRIP).add(input(side).position);
        pinches[side] = value;
        input(side).updatePinchValue(value);
        place(side, grip, GRIP);
      } else input(side).updateButtonValue(button, value);
    }
    return this.frame();
  },
  /** A fingertip along a path in a thing's own frame, one place for each frame drawn. */
  async trace(side, name, path) {
    for (const at of path.map((one) => this.on(name, one))) await this.put({ [side]: at });
  },
};
