import * as THREE from "three";

export const NIGHT = 0x121118;

const RADIUS = 3.2;
const PIXELS = 1024;

/** A pool of light that fades into the dark, with a ring every half metre. */
export function floor(): THREE.Mesh {
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  const brush = canvas.getContext("2d") as CanvasRenderingContext2D;
  const middle = PIXELS / 2;
  const pool = brush.createRadialGradient(middle, middle, 0, middle, middle, middle);
  for (let step = 0; step <= 16; step++) {
    const strength = (1 - THREE.MathUtils.smoothstep(step / 16, 0.1, 1)) ** 2;
    pool.addColorStop(step / 16, `rgb(104 94 92 / ${strength})`);
  }
  brush.fillStyle = pool;
  brush.fillRect(0, 0, PIXELS, PIXELS);
  brush.lineWidth = 1.5;
  for (let metres = 0.5; metres < 2.2; metres += 0.5) {
    brush.strokeStyle = `rgb(255 240 220 / ${0.15 - 0.06 * metres})`;
    brush.beginPath();
    brush.arc(middle, middle, (metres / RADIUS) * middle, 0, 2 * Math.PI);
    brush.stroke();
  }
  const map = new THREE.CanvasTexture(canvas);
  map.colorSpace = THREE.SRGBColorSpace;
  map.anisotropy = 4;
  const material = new THREE.MeshLambertMaterial({ map, transparent: true, depthWrite: false });
  const mesh = new THREE.Mesh(new THREE.CircleGeometry(RADIUS, 48), material);
  mesh.receiveShadow = true;
  mesh.renderOrder = -1;
  return mesh;
}
