import * as THREE from "three";

// The page's own colours.
export const [TEXT, MUTED, ACCENT, WARNING] = ["#efe9df", "#b3ab9e", "#f0b45f", "#ffd23f"];
export const WELL = "#111015"; // what is sunk into the menu

const PIXELS_PER_MM = 3.5;

export type Brush = CanvasRenderingContext2D;

/** A flat sign. It is painted in millimetres from its middle, with y down. */
export class Sign extends THREE.Mesh<THREE.PlaneGeometry, THREE.MeshBasicMaterial> {
  private readonly brush: Brush;
  private shown?: unknown[];

  /** The width and the height are in metres. */
  constructor(width: number, height: number) {
    const canvas = document.createElement("canvas");
    canvas.width = Math.round(1000 * width * PIXELS_PER_MM);
    canvas.height = Math.round(1000 * height * PIXELS_PER_MM);
    const map = new THREE.CanvasTexture(canvas);
    Object.assign(map, { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
    super(
      new THREE.PlaneGeometry(width, height),
      new THREE.MeshBasicMaterial({ map, transparent: true, depthWrite: false, toneMapped: false }),
    );
    this.brush = canvas.getContext("2d") as Brush;
  }

  /** Repaints the sign, but only if any of the values in `shows` has changed. */
  paint(shows: unknown[], paint: (brush: Brush) => void): void {
    const { brush, shown } = this;
    if (shown?.length === shows.length && shows.every((one, at) => one === shown[at])) return;
    this.shown = shows;
    brush.reset();
    brush.translate(brush.canvas.width / 2, brush.canvas.height / 2);
    brush.scale(PIXELS_PER_MM, PIXELS_PER_MM);
    Object.assign(brush, { textAlign: "center", textBaseline: "middle" });
    Object.assign(brush, { lineCap: "round", lineJoin: "round" });
    paint(brush);
    (this.material.map as THREE.Texture).needsUpdate = true;
  }
}

/** Writes centred text, narrowed to `widest` if need be. */
export function write(
  brush: Brush,
  text: string,
  [x, y]: number[],
  size: number,
  colour: string,
  widest?: number,
): void {
  brush.font = `500 ${size}px Inter, system-ui, sans-serif`;
  brush.fillStyle = colour;
  brush.fillText(text, x, y, widest);
}

export function dot(brush: Brush, [x, y]: number[], radius: number, colour: string): void {
  brush.fillStyle = colour;
  brush.beginPath();
  brush.arc(x, y, radius, 0, 2 * Math.PI);
  brush.fill();
}

export function slab(brush: Brush, box: [number, number, number, number], colour: string): void {
  brush.fillStyle = colour;
  brush.beginPath();
  brush.roundRect(...box, 4);
  brush.fill();
}
