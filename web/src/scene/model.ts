import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { fetchOk } from "../http";
import type { Vrm } from "./vrm";

/** Loads a GLB that the server has decompressed. The VRM library is loaded only if needed. */
export async function fetchModel(address: string): Promise<{ gltf: GLTF; vrm?: Vrm }> {
  const glb = await (await fetchOk(address)).arrayBuffer();
  const text = new Uint8Array(glb, 20, new DataView(glb).getUint32(12, true));
  const used: string[] = JSON.parse(new TextDecoder().decode(text)).extensionsUsed ?? [];
  if (!used.some((name) => name.startsWith("VRM")))
    return { gltf: await new GLTFLoader().parseAsync(glb, "") };
  const { Vrm, vrmPlugin } = await import("./vrm");
  const gltf = await new GLTFLoader().register(vrmPlugin).parseAsync(glb, "");
  return { gltf, vrm: new Vrm(gltf) };
}
