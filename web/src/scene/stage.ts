import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { stageClock } from "./clock";
import { floor, NIGHT, TravellingFloor } from "./floor";
import { Lights } from "./lights";

/** The lead is shown this tall, so that one set of lights and cameras suits every character. */
export const SHOWN_HEIGHT = 1.75;

const TARGET = new THREE.Vector3(0, 0, 1.12);
const DISTANCE = 6;
const ELEVATION = 0.12;
const LAG = 0.3; // seconds by which the view trails a character that travels
const LEASH = 0.45; // and the most metres
const HEADROOM = 1.15; // how high its hips go before the view rises
const ALONE = 1.75; // the radius that the light and the floor cover for one character
const HEADER = 56; // pixels

/** Someone who stands on the stage, in a headset. */
export interface Visitor {
  camera: THREE.PerspectiveCamera;
  azimuth: number;
}

/** A camera of the shot, in the world. */
export interface ShotCamera {
  matrix: THREE.Matrix4;
  fieldOfView: number;
  aspect: number;
  /** The side that is lit. */
  azimuth: number;
}

export class Stage {
  readonly scene = new THREE.Scene();
  /** The shot's own space. */
  readonly world = Object.assign(new THREE.Group(), { name: "World", matrixAutoUpdate: false });
  /** Strings, handles and other marks, which no video has. */
  readonly aids = new THREE.Group();
  /** The one that the user orbits. */
  readonly camera = new THREE.PerspectiveCamera(30, 1, 0.1, 400);
  readonly controls: OrbitControls;
  /** Whether the camera goes along with a puppet that is performed. */
  following = true;
  /** It has a shot camera's frame, which is drawn to fit it. */
  gate?: HTMLElement;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly lens = new THREE.PerspectiveCamera(30, 1, 0.04, 400);
  private readonly lights = new Lights();
  private readonly floors = { home: floor(), travelling: new TravellingFloor() };
  private readonly ground = new THREE.Group().add(...Object.values(this.floors));
  private readonly focus = new THREE.Vector3();
  private readonly watched = new THREE.Vector3(); // the focus, unless the camera has stayed behind
  private travelling = false;
  private group?: THREE.Sphere;
  private shotCamera?: ShotCamera;
  private stripped = false;
  private distance = DISTANCE;
  private covered = 0;
  private closeness = 1;
  private visitor?: Visitor;
  private step: (seconds: number, frame?: XRFrame) => void = () => {};
  private filming = false;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.shadowMap.enabled = true;
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.scene.background = new THREE.Color(NIGHT);
    // Metal needs something to reflect, or it shows black.
    const baker = new THREE.PMREMGenerator(this.renderer);
    this.scene.environment = baker.fromScene(new RoomEnvironment(), 0, 0.1, 100, {
      size: 64,
    }).texture;
    this.scene.environmentIntensity = 0.3;
    this.scene.environmentRotation.x = Math.PI / 2;
    this.scene.add(this.ground, this.lights, this.world, this.aids);

    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.maxPolarAngle = Math.PI / 2 + 0.08;
    this.controls.minDistance = 0.5;
    this.controls.maxDistance = 120;
    this.lookFrom(0.3);
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  /** The camera that is drawn. */
  get eye(): THREE.PerspectiveCamera {
    return this.shotCamera ? this.lens : this.camera;
  }

  /** Radians round from the lead's front, towards its left. */
  get azimuth(): number {
    const { x, y } = this.camera.position.clone().sub(this.controls.target);
    return Math.atan2(y, x);
  }

  /** With `keepView`, the camera goes along, so that the picture does not change. */
  setWorld(matrix: THREE.Matrix4, keepView: boolean): void {
    if (matrix.equals(this.world.matrix)) return;
    const change = this.world.matrix.clone().invert().premultiply(matrix);
    this.world.matrix.copy(matrix);
    this.world.updateMatrixWorld(true);
    if (!keepView) return;
    for (const point of [this.camera.position, this.controls.target]) point.applyMatrix4(change);
    this.controls.update();
  }

  /** The light and the floor spread over several characters, and the view follows none. */
  cover(group?: THREE.Sphere): void {
    this.group = group;
  }

  lookThrough(camera?: ShotCamera): void {
    this.shotCamera = camera;
    if (this.gate) this.gate.hidden = !camera || this.filming;
    if (!camera) return;
    const { lens, gate, canvas } = this;
    this.world.matrix
      .clone()
      .multiply(camera.matrix)
      .decompose(lens.position, lens.quaternion, new THREE.Vector3());
    gate?.style.setProperty("--aspect", `${camera.aspect}`);
    const page = canvas.getBoundingClientRect();
    const whole = this.filming ? new DOMRect(0, 0, canvas.width, canvas.height) : page;
    const { x, y, width, height } = gate && !this.filming ? gate.getBoundingClientRect() : whole;
    lens.fov = THREE.MathUtils.radToDeg(camera.fieldOfView);
    lens.setViewOffset(width, height, -x, -y, whole.width, whole.height);
  }

  /** Steps back far enough to see this many metres more of the stage's width. */
  widen(metres: number): void {
    const distance = DISTANCE + 0.55 * metres;
    if (distance === this.distance) return;
    this.distance = distance;
    this.lookFrom(this.azimuth);
  }

  /** `rise` is how high the camera is for each metre that it is away. */
  lookFrom(azimuth: number, rise = ELEVATION): void {
    const { group, controls, camera } = this;
    controls.target.copy(group?.center ?? TARGET.clone().add(this.watched));
    camera.position.set(Math.cos(azimuth), Math.sin(azimuth), rise);
    camera.position.setLength(group ? 3.2 * group.radius : this.distance).add(controls.target);
    controls.update();
  }

  /** On a head of this height, with its shoulders. */
  closeUp(middle: THREE.Vector3, height: number): void {
    const { azimuth, controls, camera } = this;
    controls.target.copy(middle).setZ(middle.z - 0.15 * height);
    camera.position.set(Math.cos(azimuth), Math.sin(azimuth), 0.05);
    camera.position.setLength(5.5 * height).add(controls.target);
    controls.update();
  }

  orbit(radians: number): void {
    const { camera, controls } = this;
    camera.position.sub(controls.target).applyAxisAngle(camera.up, radians).add(controls.target);
    controls.update();
  }

  /** The light and the floor keep up with these hips, and so may the camera. */
  follow(hips: THREE.Vector3, seconds: number, withCamera = true): void {
    if (this.group) return;
    const kept = Math.exp(-seconds / LAG);
    const astray = this.watched.clone().sub(this.focus).multiplyScalar(kept);
    const goal = hips.clone().setZ(Math.max(hips.z - HEADROOM, 0));
    const behind = this.focus.clone().sub(goal).multiplyScalar(kept);
    this.focus.copy(goal.add(behind.clampLength(0, LEASH)));
    this.travelling = true;
    if (withCamera) this.watch(astray.add(this.focus));
  }

  goHome(): void {
    if (this.group) return;
    this.travelling = false;
    this.watch(this.focus.setScalar(0));
    this.controls.update();
  }

  /** Leaves only the actors, over nothing. */
  strip(): void {
    this.scene.background = null;
    [this.stripped, this.aids.visible] = [true, false];
  }

  /** Frames the character above so many pixels at the bottom. */
  makeRoom(pixels: number): void {
    this.covered = pixels;
    this.resize();
  }

  /** Shows the character so many times larger. */
  magnify(factor: number): void {
    this.closeness = factor;
    this.resize();
  }

  /** Draws for a headset, which brings a floor of its own, until its session ends. */
  async present(session: XRSession, visitor: Visitor): Promise<XRReferenceSpace> {
    const { xr } = this.renderer;
    xr.enabled = true;
    xr.setFoveation(0); // it would blur the labels of a menu that is glanced at
    await xr.setSession(session);
    this.visitor = visitor;
    session.addEventListener("end", () => {
      this.visitor = undefined;
      this.resize();
    });
    return xr.getReferenceSpace() as XRReferenceSpace;
  }

  animate(update: (seconds: number, frame?: XRFrame) => void): void {
    let before = performance.now();
    this.step = (seconds, frame) => {
      stageClock.seconds += seconds;
      update(seconds, frame);
      this.dress();
      this.renderer.render(this.scene, this.visitor?.camera ?? this.eye);
    };
    this.renderer.setAnimationLoop((_, frame) => {
      const now = performance.now();
      if (!this.filming) this.step((now - before) / 1000, frame);
      before = now;
    });
  }

  /** Until `shoot` is done, the canvas has this size, and time passes only as that steps it. */
  async film<T>(
    width: number,
    height: number,
    shoot: (step: (seconds: number) => void) => Promise<T>,
  ): Promise<T> {
    [this.filming, this.aids.visible] = [true, false];
    this.renderer.setDrawingBufferSize(width, height, 1);
    this.camera.zoom = this.closeness;
    this.camera.setViewOffset(width, height, 0, 0, width, height);
    try {
      return await shoot(this.step);
    } finally {
      [this.filming, this.aids.visible] = [false, true];
      this.resize();
    }
  }

  /** Puts the light and the floor where the actors are. */
  private dress(): void {
    const { group, floors, world, shotCamera } = this;
    const [middle, scale] = [
      (group?.center ?? this.focus).clone(),
      Math.max((group?.radius ?? 0) / ALONE, 1),
    ];
    const [cos, sin] = world.matrix.elements;
    const heading = Math.atan2(sin, cos);
    this.ground.visible = !(this.visitor || this.stripped);
    this.ground.position.z = world.matrix.elements[14];
    floors.travelling.visible = this.travelling || !!group;
    floors.home.visible = !floors.travelling.visible;
    floors.travelling.centreOn(middle, scale, world.matrix);
    this.scene.environmentRotation.set(Math.PI / 2, heading, 0);
    // The side that is watched is the side that is lit.
    const azimuth =
      this.visitor?.azimuth ?? (shotCamera ? shotCamera.azimuth + heading : this.azimuth);
    this.lights.aim(group ? middle.setZ(this.ground.position.z) : middle, scale, azimuth);
  }

  private watch(place: THREE.Vector3): void {
    const moved = place.clone().sub(this.watched);
    for (const point of [this.watched, this.camera.position, this.controls.target])
      point.add(moved);
  }

  private resize(): void {
    if (this.renderer.xr.isPresenting || this.filming) return;
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const covered = THREE.MathUtils.clamp(this.covered - HEADER, 0, clientHeight / 2);
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.zoom = this.closeness * (1 - (1.1 * covered) / clientHeight);
    this.camera.setViewOffset(clientWidth, clientHeight, 0, covered / 2, clientWidth, clientHeight);
  }
}
