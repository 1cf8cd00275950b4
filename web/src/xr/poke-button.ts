import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { ICONS } from "./icons";
import { type Control, TOP, TRIP } from "./poke";
import { ACCENT, Sign, TEXT, write } from "./sign";

const [WIDTH, HEIGHT] = [0.076, 0.043];

const CAP = new RoundedBoxGeometry(WIDTH, HEIGHT, TOP + 0.004, 2, 0.004).translate(
  0,
  0,
  TOP / 2 - 0.002,
);
const COLOURS = { off: 0x34333d, on: 0x6b4f26, pressed: 0xb07f35, disabled: 0x232229 };

/** What a button says and does just now. */
export interface Action {
  label: string;
  icon: keyof typeof ICONS;
  act(): void;
  on?: boolean;
  disabled?: boolean;
}

/** A button that stands out of the menu, and sinks under a finger. */
export class PokeButton extends THREE.Group implements Control {
  private readonly cap = new THREE.Mesh(CAP, new THREE.MeshLambertMaterial({ toneMapped: false }));
  private readonly sign = new Sign(WIDTH, HEIGHT);
  private action?: Action;

  constructor(x: number, y: number) {
    super();
    this.position.set(x, y, 0);
    this.sign.position.z = TOP + 0.0004;
    this.add(this.cap.add(this.sign));
  }

  /** Shows an action. `height` is that of a finger on the button, above the menu. */
  show(action: Action | undefined, hovered: boolean, height = TOP): void {
    this.action = action;
    this.visible = action !== undefined;
    this.name = action?.label ?? "";
    if (!action) return;
    const { label, icon, on, disabled } = action;
    const state = height <= TRIP ? "pressed" : disabled ? "disabled" : on ? "on" : "off";
    const { color, emissive } = this.cap.material;
    color.set(COLOURS[state]);
    emissive.copy(color).multiplyScalar(hovered && !disabled ? 1.6 : 0.3);
    this.cap.position.z = THREE.MathUtils.clamp(height, TRIP / 2, TOP) - TOP;
    this.sign.paint([label, icon, on, disabled], (brush) => {
      brush.globalAlpha = disabled ? 0.35 : 1;
      write(brush, label, [0, 11.5], 11.5, TEXT, 1000 * WIDTH - 6);
      brush.translate(-8.8, -16.5);
      brush.scale(1.1, 1.1);
      Object.assign(brush, { strokeStyle: on ? ACCENT : TEXT, lineWidth: 1.5 });
      brush.stroke(new Path2D(ICONS[icon]));
    });
  }

  covers({ x, y }: THREE.Vector3): boolean {
    const [across, along] = [Math.abs(x - this.position.x), Math.abs(y - this.position.y)];
    return !!this.action && !this.action.disabled && across < WIDTH / 2 && along < HEIGHT / 2;
  }

  press(): void {
    this.action?.act();
  }
}
