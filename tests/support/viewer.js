// Runs before the stream page does, and gives the test its clock and its socket.
const viewer = { now: 0, waiting: [] };
performance.now = () => viewer.now;
window.requestAnimationFrame = (draw) => viewer.waiting.push(draw);
window.WebSocket = class {
  constructor() {
    viewer.socket = this;
  }
  send() {}
};

window.tell = (channels) => viewer.socket.onmessage({ data: JSON.stringify(channels) });

window.play = (pose, seconds) => {
  tell({ pose });
  viewer.now += 1000 * seconds;
  for (const draw of viewer.waiting.splice(0)) draw(viewer.now);
};

/** The file's own space. */
const model = () => {
  let node = view.scene.getObjectByProperty("isBone", true);
  while (node.parent.parent.parent !== view.scene) node = node.parent;
  return node;
};

window.placeOf = (name) => {
  const node = model().getObjectByName(name);
  return model().worldToLocal(node.position.clone().setFromMatrixPosition(node.matrixWorld)).toArray();
};

window.vertices = () => {
  const space = model().matrixWorld.clone().invert();
  return model()
    .getObjectsByProperty("isMesh", true)
    .flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) => {
        const point = mesh.getVertexPosition(vertex, mesh.position.clone());
        return point.applyMatrix4(mesh.matrixWorld).applyMatrix4(space).toArray();
      }),
    );
};

/** From the file's space to the canvas's, column by column. */
window.projection = () => {
  const { projectionMatrix, matrixWorldInverse } = view.camera;
  return projectionMatrix.clone().multiply(matrixWorldInverse).multiply(model().matrixWorld).elements;
};

window.picture = (pose) => {
  window.drawing = true;
  play(pose, 1);
  window.drawing = false;
  return document.getElementById("stage").toDataURL();
};
