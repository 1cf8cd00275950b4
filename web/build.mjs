// Bundles the page into the folder given, or into the Python package of this checkout.
import { cpSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../src/hand_puppet_nodes/studio/static";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: [
    ...["src/main.tsx", "src/style.css", "src/index.html", "src/icon.svg"],
    ...["src/stream.ts", "src/stream.css", "src/stream.html"],
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir,
});
await build({
  entryPoints: ["src/devices/tracker-worker.ts"],
  bundle: true,
  minify: true,
  outdir,
});
// Every current browser has SIMD, and only the full model of a hand is used.
const UNUSED = /solution_wasm_bin|_lite|\.(md|ts|json)$/;
for (const name of ["hands", "face_mesh"]) {
  const [from, to] = [`node_modules/@mediapipe/${name}`, `${outdir}/mediapipe`];
  cpSync(from, to, { recursive: true, filter: (file) => !UNUSED.test(file) });
  cpSync(`${from}/package.json`, `${to}/${name}.package.json`); // which names its licence
}
for (const name of ["three", "preact", "@preact/signals", "mediabunny", "@pixiv/three-vrm"]) {
  cpSync(`node_modules/${name}/LICENSE`, `${outdir}/${basename(name)}.LICENSE`);
}
