import * as THREE from "three";

export const NIGHT = 0x121118;

const RADIUS = 3.2;
const PIXELS = 1024;
const SQUARE = 0.5; // metres

/** A pool of light that fades into the dark, with a ring every half metre. */
export function floor(): THREE.Mesh {
  const map = painted(PIXELS, (brush) => {
    const middle = PIXELS / 2;
    fade(brush, (strength) => `rgb(104 94 92 / ${strength})`);
    brush.lineWidth = 1.5;
    for (let metres = 0.5; metres < 2.2; metres += 0.5) {
      brush.strokeStyle = `rgb(255 240 220 / ${0.15 - 0.06 * metres})`;
      brush.beginPath();
      brush.arc(middle, middle, (metres / RADIUS) * middle, 0, 2 * Math.PI);
      brush.stroke();
    }
  });
  return disc({ map });
}

/** The floor for a character that travels. The light follows it, but the squares stay put. */
export class TravellingFloor extends THREE.Group {
  private readonly squares = painted(128, (brush) => {
    brush.fillStyle = "rgb(104 94 92)";
    brush.fillRect(0, 0, 128, 128);
    brush.strokeStyle = "rgb(255 240 220 / 0.2)";
    brush.lineWidth = 2;
    brush.strokeRect(0, 0, 128, 128);
  });

  constructor() {
    super();
    const alphaMap = painted(256, (brush) => fade(brush, (one) => `hsl(0 0% ${100 * one}%)`));
    alphaMap.colorSpace = THREE.NoColorSpace;
    this.squares.wrapS = this.squares.wrapT = THREE.RepeatWrapping;
    this.squares.matrixAutoUpdate = false;
    this.add(disc({ map: this.squares, alphaMap }));
  }

  /** Centres the pool of light on a point. `world` places the shot's space in the scene. */
  centreOn({ x, y }: THREE.Vector3, scale: number, world: THREE.Matrix4): void {
    this.position.set(x, y, 0);
    this.scale.setScalar(scale);
    const square = SQUARE / 10 ** Math.round(Math.log10(world.getMaxScaleOnAxis()));
    const [side, toSquares] = [
      2 * RADIUS * scale,
      new THREE.Matrix4().makeScale(1 / square, 1 / square, 1),
    ];
    const fromPicture = new THREE.Matrix4()
      .makeScale(side, side, 1)
      .setPosition(x - side / 2, y - side / 2, 0);
    const { elements: m } = toSquares.multiply(world.clone().invert()).multiply(fromPicture);
    this.squares.matrix.set(m[0], m[4], m[12], m[1], m[5], m[13], 0, 0, 1);
  }
}

function painted(pixels: number, paint: (brush: CanvasRenderingContext2D) => void): THREE.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width: pixels, height: pixels });
  paint(canvas.getContext("2d") as CanvasRenderingContext2D);
  const texture = new THREE.CanvasTexture(canvas);
  return Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
}

function fade(brush: CanvasRenderingContext2D, colour: (strength: number) => string): void {
  const middle = brush.canvas.width / 2;
  const pool = brush.createRadialGradient(middle, middle, 0, middle, middle, middle);
  for (let step = 0; step <= 16; step++) {
    pool.addColorStop(step / 16, colour((1 - THREE.MathUtils.smoothstep(step / 16, 0.1, 1)) ** 2));
  }
  brush.fillStyle = pool;
  brush.fillRect(0, 0, 2 * middle, 2 * middle);
}

function disc(maps: THREE.MeshLambertMaterialParameters): THREE.Mesh {
  const material = new THREE.MeshLambertMaterial({ ...maps, transparent: true, depthWrite: false });
  const mesh = new THREE.Mesh(new THREE.CircleGeometry(RADIUS, 48), material);
  return Object.assign(mesh, { receiveShadow: true, renderOrder: -1 });
}
