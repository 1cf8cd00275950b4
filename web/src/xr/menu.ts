import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { Place } from "../generated";
import { SIDES, type Side } from "../protocol";
import type { Feedback } from "./feedback";
import type { Handle } from "./grips";
import { type Control, Poke } from "./poke";
import { type Action, PokeButton } from "./poke-button";
import type { Reach } from "./reach";
import { positionOf, rotationOf, UP } from "./room";
import { ACCENT, MUTED, Sign, slab, TEXT, WARNING, WELL, write } from "./sign";
import { WIDTH as SLIDER_WIDTH, Slider } from "./slider";

// In metres, in the menu's frame: x to the right, y up the panel, and z out of it.
const [WIDTH, HEIGHT, PITCH] = [0.592, 0.24, 0.082];
const [HEADER, TIMELINE, ROWS] = [0.104, 0.043, [-0.036, -0.086]];
const BAR = { y: -0.142, half: 0.08, grasp: 0.03 };
const [MARGIN, DEPTH, HOVER] = [0.015, 0.06, 0.05];
const IN_SIGHT = THREE.MathUtils.degToRad(40);

/** All that the menu shows. */
export interface Page {
  hint: string;
  urgent: boolean;
  /** A message that replaces the timeline. */
  banner?: { text: string; colour: string };
  readout: [string, string];
  /** The buttons: one on each side of the timeline, and then two rows of seven. */
  actions: (Action | undefined)[];
}

/** The menu in VR. It responds only to a finger that pokes it from the front while in sight. */
export class Menu extends THREE.Group implements Handle {
  /** The hands that are at the menu, and so must not pose the character. */
  busy: Side[] = [];
  readonly slider: Slider;
  readonly map = new Sign(0.076, 0.044);
  private readonly header = new Sign(WIDTH - 0.02, 0.022);
  private readonly banner = new Sign(SLIDER_WIDTH, 0.09);
  private readonly readout = new Sign(0.076, 0.04);
  private readonly buttons = [
    ...[-3, 3].map((column) => new PokeButton(column * PITCH, TIMELINE + 0.024)),
    ...ROWS.flatMap((y) => [-3, -2, -1, 0, 1, 2, 3].map((x) => new PokeButton(x * PITCH, y))),
  ];
  private readonly edge = plate(0.004, -0.002, 0);
  private readonly bar = new THREE.Mesh(
    new THREE.CapsuleGeometry(0.006, 2 * BAR.half, 4, 12).rotateZ(Math.PI / 2),
    new THREE.MeshLambertMaterial({ color: 0x8a7150 }),
  );
  private readonly pokes = { left: new Poke(), right: new Poke() };
  private readonly eyes = new THREE.Vector3();

  constructor(private readonly feedback: Feedback) {
    super();
    this.name = "Menu";
    this.slider = new Slider(() => feedback.tick());
    this.slider.position.y = TIMELINE;
    this.header.position.set(0, HEADER, 0.001);
    this.banner.position.set(0, TIMELINE, 0.001);
    this.map.position.set(-3 * PITCH, TIMELINE - 0.026, 0.001);
    this.readout.position.set(3 * PITCH, TIMELINE - 0.026, 0.001);
    Object.assign(this.bar, { name: "Bar" }).position.y = BAR.y;
    this.add(plate(0, 0, 0x1e1d24), this.edge, this.bar, this.slider, ...this.buttons);
    this.add(this.header, this.banner, this.map, this.readout);
  }

  /** Moves the menu to a position, facing the eyes. */
  put(position: THREE.Vector3, eyes = this.eyes): void {
    this.position.copy(position);
    this.quaternion.setFromRotationMatrix(new THREE.Matrix4().lookAt(eyes, position, UP));
  }

  /** Handles pokes and shows the page. `reaches` are the hands that hold nothing. */
  update(page: Page, head: Place, reaches: Reach[]): void {
    this.eyes.copy(positionOf(head));
    const gaze = new THREE.Vector3(1, 0, 0).applyQuaternion(rotationOf(head));
    const awake = gaze.angleTo(this.position.clone().sub(this.eyes)) < IN_SIGHT;
    const controls = awake ? [...this.buttons, ...(page.banner ? [] : this.slider.controls)] : [];
    const tips = new Map(reaches.map(({ side, tip }) => [side, this.own(tip)]));
    for (const side of SIDES) {
      const [poke, tip] = [this.pokes[side], tips.get(side)];
      const closed = reaches.some((one) => one.side === side && one.closed);
      if (!tip) poke.lose();
      else if (poke.step(tip, closed ? [] : controls)) this.feedback.press(side);
    }
    this.busy = reaches
      .filter(
        ({ side, tip, grip }) => this.pokes[side].pressed || this.near(tip) || this.near(grip),
      )
      .map(({ side }) => side);
    this.edge.material.color.set(awake ? 0x8a6a3a : 0x2b2a32);
    this.show(page, controls, tips);
  }

  /** Cancels whatever the fingers were doing on the menu. */
  forget(): void {
    for (const side of SIDES) this.pokes[side].lose();
  }

  within(point: THREE.Vector3): boolean {
    const { x, y, z } = this.own(point);
    return Math.hypot(Math.max(Math.abs(x) - BAR.half, 0), y - BAR.y, z) < BAR.grasp;
  }

  drag(from: THREE.Vector3, to: THREE.Vector3): void {
    this.put(this.position.clone().add(to).sub(from));
  }

  light(lit: boolean): void {
    this.bar.material.emissive.set(lit ? ACCENT : 0).multiplyScalar(0.6);
  }

  private own(point: THREE.Vector3): THREE.Vector3 {
    return point.clone().sub(this.position).applyQuaternion(this.quaternion.clone().invert());
  }

  private near(point: THREE.Vector3): boolean {
    const [x, y, z] = this.own(point).toArray().map(Math.abs);
    return x < WIDTH / 2 + MARGIN && y < HEIGHT / 2 + MARGIN && z < DEPTH;
  }

  private show(page: Page, controls: Control[], tips: Map<Side, THREE.Vector3>): void {
    const { hint, urgent, banner, readout, actions } = page;
    const close = [...tips.values()].filter((tip) => tip.z > 0 && tip.z < HOVER);
    this.buttons.forEach((button, index) => {
      const side = SIDES.find((one) => this.pokes[one].on === button);
      const hovered = controls.includes(button) && close.some((tip) => button.covers(tip));
      button.show(actions[index], hovered, side && tips.get(side)?.z);
    });
    this.header.paint([hint, urgent], (brush) =>
      write(brush, hint, [0, 0], 12, urgent ? WARNING : MUTED, 1000 * WIDTH - 24),
    );
    this.readout.paint(readout, (brush) => {
      write(brush, readout[0], [0, -7], 12.5, TEXT, 74);
      write(brush, readout[1], [0, 9], 10.5, MUTED, 74);
    });
    this.slider.visible = !banner;
    this.banner.visible = !!banner;
    if (!banner) this.slider.show();
    else {
      this.banner.paint([banner.text, banner.colour], (brush) => {
        slab(brush, [-500 * SLIDER_WIDTH, -45, 1000 * SLIDER_WIDTH, 90], WELL);
        write(brush, banner.text, [0, 2], 32, banner.colour, 1000 * SLIDER_WIDTH - 24);
      });
    }
  }
}

function plate(border: number, top: number, color: number) {
  const shape = new RoundedBoxGeometry(WIDTH + border, HEIGHT + border, 0.03, 3, 0.012);
  shape.scale(1, 1, 0.2).translate(0, 0, top - 0.003);
  return new THREE.Mesh(shape, new THREE.MeshBasicMaterial({ color, toneMapped: false }));
}
