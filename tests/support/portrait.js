// A camera that films a character's head, whose morph targets and turn the test sets.
import { DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

window.filmHead = async (url) => {
  const model = (await new GLTFLoader().loadAsync(url)).scene;
  const sun = new DirectionalLight(0xffffff, 1.6);
  sun.position.set(0.5, 1, 2);
  const scene = new Scene().add(model, sun, new HemisphereLight(0xffffff, 0x554433, 2));
  const [head, camera] = [model.getObjectByName("Head"), new PerspectiveCamera(40, 4 / 3, 0.05, 9)];
  const rest = head.quaternion.clone();
  head.getWorldPosition(camera.position).add({ x: 0, y: 0.07, z: 0.6 });
  const renderer = new WebGLRenderer();
  renderer.setSize(480, 360);
  renderer.setClearColor(0x889099);
  const pen = Object.assign(document.createElement("canvas"), { width: 480, height: 360 }).getContext("2d");
  window.act = (values) => {
    model.traverse((one) => {
      one.frustumCulled = false;
      for (const [name, at] of Object.entries(one.morphTargetDictionary ?? {}))
        one.morphTargetInfluences[at] = values[name] ?? 0;
    });
    head.quaternion.copy(rest);
    head.rotateY(values.headYaw ?? 0);
    window.drawing = true;
    renderer.render(scene, camera);
    window.drawing = false;
    pen.drawImage(renderer.domElement, 0, 0);
  };
  act({});
  setInterval(() => pen.fillRect(0, 0, 1, 1), 100); // a stream has a frame only for each change
  navigator.mediaDevices.getUserMedia = async () => pen.canvas.captureStream();
};
