// Runs before the page does.

// The guide to a first visit would lie over the stage.
if (location.protocol !== "about:") localStorage.setItem("guided", "1");

// three.js shows its scenes and renderers to its developer tools, so the page needs no door for tests.
window.view = {};
window.__THREE_DEVTOOLS__ = new EventTarget();
__THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
  if (detail.isScene) view.scene ??= detail;
  if (!detail.isWebGLRenderer) return;
  // With no graphics card a frame can take seconds, so the stage is drawn only to be looked at.
  const render = detail.render;
  detail.render = (scene, camera) => {
    if (scene === view.scene) view.camera = camera;
    if (window.drawing) render.call(detail, scene, camera);
    else scene.updateMatrixWorld();
  };
});
window.named = (name) => view.scene.getObjectByName(name);

/** Of a point of the shot's world, in the window. */
window.pixelOf = (at) => {
  view.camera.updateMatrixWorld();
  const point = view.scene.position.clone().fromArray(at);
  const { x, y } = named("World").localToWorld(point).project(view.camera);
  return [((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2];
};

/** As another tab would call it. */
const Socket = WebSocket;
window.ask = (service, given) =>
  new Promise((answer) => {
    const socket = new Socket(`${location.origin.replace("http", "ws")}/socket`);
    socket.onopen = () =>
      socket.send(JSON.stringify({ type: "call", id: 1, service, arguments: given }));
    socket.onmessage = ({ data }) => {
      answer(JSON.parse(data).reply);
      socket.close();
    };
  });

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

/** Until three poses in a row are alike, and agree with the shot's own for its playhead. */
window.stillPose = async () => {
  for (let [alike, last] = [0, told.pose]; alike < 3; await drawn()) {
    const { pose, shot, shot_poses, transport } = told;
    if (pose === last) continue;
    const others = [last.joints, shot_poses?.actors[shot.lead]?.joints ?? []];
    const same = others.every((one) => pose.joints.every((x, at) => Math.abs(x - one[at]) < 1e-4));
    const isDue = Math.abs(shot_poses?.seconds - transport.playhead) < 1e-6;
    [alike, last] = [same && isDue ? alike + 1 : 0, pose];
  }
};
