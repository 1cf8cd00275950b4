// Plays a glTF in three.js, or a VRM Animation on a VRM in three-vrm, for three.py.
import { readFileSync } from "node:fs";
import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const { path, model, animation, times } = JSON.parse(readFileSync(0));
const loader = new GLTFLoader()
  .register(() => ({ name: "no pictures", loadTexture: async () => new Texture() }))
  .register((parser) => new VRMLoaderPlugin(parser))
  .register((parser) => new VRMAnimationLoaderPlugin(parser));
const load = (file) => loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");

const file = await load(path);
const vrm = model && (await load(model)).userData.vrm;
if (vrm) VRMUtils.rotateVRM0(vrm);
const { scene } = vrm ?? file;
const clip = vrm
  ? createVRMAnimationClip(file.userData.vrmAnimations[0], vrm)
  : file.animations[animation];
const mixer = new AnimationMixer(scene);
const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
const played = {};
const note = (name, value) => (played[name] ??= []).push(value);
for (const time of times) {
  action.reset().clampWhenFinished = true;
  mixer.setTime(time);
  vrm?.humanoid.update();
  scene.updateMatrixWorld();
  scene.traverse((node) => {
    if (node.isBone) note(node.userData.name, node.getWorldPosition(new Vector3()).toArray());
  });
  for (const one of vrm?.expressionManager.expressions ?? []) note(one.expressionName, one.weight);
  if (vrm) note("gaze", [vrm.lookAt.yaw, vrm.lookAt.pitch]);
}
console.log(JSON.stringify(played));
