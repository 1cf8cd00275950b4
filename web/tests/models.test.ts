import assert from "node:assert/strict";
import { test } from "node:test";
import * as THREE from "three";
import type { Rig } from "../src/generated";
import { Character } from "../src/scene/character";
import { dispose } from "../src/scene/meshes";

test("disposing of a model frees its bones, its shadow's material and its lines too", () => {
  const map = new THREE.Texture();
  const skin = new THREE.SkinnedMesh(undefined, new THREE.MeshBasicMaterial({ map }));
  skin.bind(new THREE.Skeleton([new THREE.Bone()]).computeBoneTexture());
  skin.customDepthMaterial = new THREE.MeshDepthMaterial();
  const line = new THREE.LineSegments();
  const held = new Map<string, THREE.EventDispatcher<{ dispose: object }> | null>([
    ["texture", map],
    ["skin", skin.geometry],
    ["bones", skin.skeleton.boneTexture],
    ["shadow", skin.customDepthMaterial],
    ["line", line.geometry],
  ]);
  for (const [name, one] of held) one?.addEventListener("dispose", () => held.delete(name));
  dispose(new THREE.Group().add(skin, line));
  assert.deepEqual([...held.keys()], []);
});

test("a character whose model could not be fetched is fetched again", async ({ mock }) => {
  const fetched = mock.method(
    globalThis,
    "fetch",
    async () => new Response("gone", { status: 503 }),
  );
  const character = new Character();
  for (const attempt of [1, 2]) {
    await assert.rejects(character.load({ id: 7 } as Rig, "/character.glb"), /gone/);
    assert.equal(fetched.mock.callCount(), attempt);
  }
});
