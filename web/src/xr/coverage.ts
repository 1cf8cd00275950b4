import * as THREE from "three";
import type { Place, States } from "../generated";
import { SIDES, type Side } from "../protocol";
import { COLOURS } from "../scene/colours";
import type { Reach } from "./reach";
import { positionOf, rotationOf } from "./room";
import { dot, MUTED, type Sign, WARNING, write } from "./sign";

// No tracker says what it can see, so these are cautious round figures.
const HALF_ANGLE = THREE.MathUtils.degToRad(65);
const [LEAP_RANGE, HEADSET_RANGE] = [0.7, 1.1];
const HEADSET_TILT = THREE.MathUtils.degToRad(15); // its cameras look down, at the hands
const [WARN_FROM, RESTING] = [0.8, 1.25]; // fractions of the way to the edge

const ABOUT_Y = new THREE.Vector3(0, 1, 0);

/** Where the hand tracker is and what it can see, with a warning for a hand that nears its edge. */
export class Coverage extends THREE.Group {
  /** How near each hand is to the edge of tracking, from 0 (well inside) to 1 (at the edge). */
  readonly alarm = { left: 0, right: 0 };
  private readonly device = device();
  private readonly arcs = { left: arc(), right: arc() };

  constructor(
    camera: THREE.Camera,
    private readonly map: Sign,
  ) {
    super();
    this.add(this.device);
    camera.add(this.arcs.left, this.arcs.right);
  }

  update(head: Place, sensor: States["sensor"] | undefined, reaches: Reach[]): void {
    const mount = sensor?.place ?? head;
    // Rotate the mount so that the sensor looks along its x axis.
    const tilt = sensor?.place ? -Math.PI / 2 : sensor ? 0 : HEADSET_TILT;
    const rotation = rotationOf(mount).multiply(
      new THREE.Quaternion().setFromAxisAngle(ABOUT_Y, tilt),
    );
    const range = sensor ? LEAP_RANGE : HEADSET_RANGE;
    this.device.visible = !!sensor?.place;
    this.device.position.copy(positionOf(mount));
    this.device.quaternion.copy(rotation);

    const marks: [Side, number, number][] = [];
    for (const side of SIDES) {
      const palm = reaches.find((one) => one.side === side)?.joints?.[0];
      this.alarm[side] = 0;
      if (palm) {
        const { x, y, z } = from(positionOf(mount), rotation, palm);
        const [angle, distance] = [Math.atan2(Math.hypot(y, z), x), Math.hypot(x, y, z) / range];
        const fraction = Math.max(angle / HALF_ANGLE, distance);
        if (fraction < RESTING)
          this.alarm[side] = THREE.MathUtils.smoothstep(fraction, WARN_FROM, 0.95);
        marks.push([side, Math.atan2(y, x), distance]);
        const seen = from(positionOf(head), rotationOf(head), palm);
        this.arcs[side].rotation.z = Math.atan2(seen.z, -seen.y);
      }
      this.arcs[side].visible = this.alarm[side] > 0;
      this.arcs[side].material.opacity = 0.85 * this.alarm[side];
    }
    this.paintMap(sensor?.place ? "Fixed sensor" : sensor ? "Worn sensor" : "Headset", marks);
  }

  /** The camera's field from above, with a dot for each hand. */
  private paintMap(name: string, marks: [Side, number, number][]): void {
    const [apex, radius] = [6, 26];
    const dots = marks.map(([side, bearing, distance]) => ({
      x: Math.round(-Math.sin(bearing) * Math.min(distance, 1) * radius),
      y: Math.round(apex - Math.cos(bearing) * Math.min(distance, 1) * radius),
      colour: this.alarm[side] > 0.5 ? WARNING : COLOURS[side].getStyle(),
    }));
    this.map.paint([name, JSON.stringify(dots)], (brush) => {
      brush.fillStyle = "#383642";
      brush.moveTo(0, apex);
      brush.arc(0, apex, radius, -Math.PI / 2 - HALF_ANGLE, -Math.PI / 2 + HALF_ANGLE);
      brush.fill();
      dot(brush, [0, apex], 2.6, MUTED);
      for (const { x, y, colour } of dots) dot(brush, [x, y], 2.8, colour);
      write(brush, name, [0, 16], 10, MUTED, 74);
    });
  }
}

function from(
  origin: THREE.Vector3,
  rotation: THREE.Quaternion,
  point: THREE.Vector3,
): THREE.Vector3 {
  return point.clone().sub(origin).applyQuaternion(rotation.clone().invert());
}

/** A warning arc at the edge of the view, since the hand may be out of sight already. */
function arc() {
  const shape = new THREE.RingGeometry(0.3, 0.31, 16, 1, -0.3, 0.6).translate(0, 0, -0.5);
  const paint = new THREE.MeshBasicMaterial({
    color: WARNING,
    transparent: true,
    depthTest: false,
  });
  return Object.assign(new THREE.Mesh(shape, paint), { name: "Warning", renderOrder: 20 });
}

/** A sensor that stands in the room, and the start of its cone. */
function device(): THREE.Group {
  const [depth, radius] = [0.06, 0.06 * Math.tan(HALF_ANGLE)];
  const cone = new THREE.ConeGeometry(radius, depth, 32, 1, true).rotateZ(Math.PI / 2);
  const glass = { transparent: true, opacity: 0.16, depthWrite: false, side: THREE.DoubleSide };
  const sign = new THREE.Group().add(
    new THREE.Mesh(cone.translate(depth / 2, 0, 0), new THREE.MeshBasicMaterial(glass)),
    new THREE.Mesh(
      new THREE.BoxGeometry(0.012, 0.08, 0.03).translate(-0.006, 0, 0),
      new THREE.MeshLambertMaterial({ color: 0xb9bcc6 }),
    ),
  );
  return Object.assign(sign, { name: "Sensor" });
}
