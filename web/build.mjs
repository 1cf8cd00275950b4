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
for (const name of ["three", "preact", "@preact/signals", "mediabunny", "@pixiv/three-vrm"]) {
  cpSync(`node_modules/${name}/LICENSE`, `${outdir}/${basename(name)}.LICENSE`);
}
