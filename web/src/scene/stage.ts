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
const LEASH = 0.45; // the most metres by which it trails
const HEADROOM = 1.15; // the height of the hips above which the view rises
const ALONE = 1.75; // the radius that the light and the floor cover for one character
const HEADER = 56; // pixels

/** The viewer in a headset. */
export interface Visitor {
  camera: THREE.PerspectiveCamera;
  azimuth: number;
}

/** One of the shot's cameras, in the shot's space. */
interface ShotCamera {
  matrix: THREE.Matrix4;
  fieldOfView: number;
  aspect: number;
  /** The direction that the key light comes from, in radians. */
  azimuth: number;
}

/** The 3D view: its scene, cameras, lights, floor and renderer. */
export class Stage {
  readonly scene = new THREE.Scene();
  /** The shot's own space. */
  readonly world = Object.assign(new THREE.Group(), { name: "World", matrixAutoUpdate: false });
  /** Strings, handles and other overlays, which are left out of videos. */
  readonly aids = new THREE.Group();
  /** The camera that the user orbits. */
  readonly camera = new THREE.PerspectiveCamera(30, 1, 0.1, 400);
  readonly controls: OrbitControls;
  /** Whether the camera goes along with a puppet that is performed. */
  following = true;
  /** The element that outlines a shot camera's frame. The picture is fitted to it. */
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
  private sceneryHidden = false;
  private distance = DISTANCE;
  private panelHeight = 0;
  private magnification = 1;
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

  /** The camera in use: the shot's while one is looked through, and otherwise the orbiting one. */
  get eye(): THREE.PerspectiveCamera {
    return this.shotCamera ? this.lens : this.camera;
  }

  /** The camera's angle around the lead, in radians from its front towards its left. */
  get azimuth(): number {
    const { x, y } = this.camera.position.clone().sub(this.controls.target);
    return Math.atan2(y, x);
  }

  /** Places the shot's space in the scene. With `keepView`, the camera moves with it. */
  setWorld(matrix: THREE.Matrix4, keepView: boolean): void {
    if (matrix.equals(this.world.matrix)) return;
    const change = this.world.matrix.clone().invert().premultiply(matrix);
    this.world.matrix.copy(matrix);
    this.world.updateMatrixWorld(true);
    if (!keepView) return;
    for (const point of [this.camera.position, this.controls.target]) point.applyMatrix4(change);
    this.controls.update();
  }

  /** Spreads the light and the floor over a group of characters, and stops following the lead. */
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

  /** Resets the view to this azimuth. `rise` is the camera's height over its distance. */
  lookFrom(azimuth: number, rise = ELEVATION): void {
    const { group, controls, camera } = this;
    controls.target.copy(group?.center ?? TARGET.clone().add(this.watched));
    camera.position.set(Math.cos(azimuth), Math.sin(azimuth), rise);
    camera.position.setLength(group ? 3.2 * group.radius : this.distance).add(controls.target);
    controls.update();
  }

  /** Frames a head and shoulders, given the head's centre and height. */
  closeUp(middle: THREE.Vector3, height: number): void {
    const { azimuth, controls, camera } = this;
    controls.target.copy(middle).setZ(middle.z - 0.15 * height);
    camera.position.set(Math.cos(azimuth), Math.sin(azimuth), 0.05);
    camera.position.setLength(5.5 * height).add(controls.target);
    controls.update();
  }

  /** Moves the camera to this distance from a point, which it orbits from then on. */
  focusOn(point: THREE.Vector3, distance: number): void {
    const { camera, controls } = this;
    camera.position.sub(controls.target).setLength(distance).add(point);
    controls.target.copy(point);
    controls.update();
  }

  orbit(radians: number): void {
    const { camera, controls } = this;
    camera.position.sub(controls.target).applyAxisAngle(camera.up, radians).add(controls.target);
    controls.update();
  }

  /** Moves the light and the floor after a travelling character's hips, and the camera too. */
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

  /** Hides all but the actors, and makes the background transparent. */
  hideScenery(): void {
    this.scene.background = null;
    [this.sceneryHidden, this.aids.visible] = [true, false];
  }

  /** Frames the character above a panel of this height at the bottom of the window. */
  makeRoom(pixels: number): void {
    this.panelHeight = pixels;
    this.resize();
  }

  /** Zooms the orbiting camera by this factor. */
  magnify(factor: number): void {
    this.magnification = factor;
    this.resize();
  }

  /** Draws the stage in a headset until its session ends. The headset's view adds its own floor. */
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
      this.placeScenery();
      this.renderer.render(this.scene, this.visitor?.camera ?? this.eye);
    };
    this.renderer.setAnimationLoop((_, frame) => {
      const now = performance.now();
      if (!this.filming) this.step((now - before) / 1000, frame);
      before = now;
    });
  }

  /** Runs `shoot` with the canvas at a video's size. Time passes only when `shoot` calls `step`. */
  async film<T>(
    width: number,
    height: number,
    shoot: (step: (seconds: number) => void) => Promise<T>,
  ): Promise<T> {
    [this.filming, this.aids.visible] = [true, false];
    this.renderer.setDrawingBufferSize(width, height, 1);
    this.camera.zoom = this.magnification;
    this.camera.setViewOffset(width, height, 0, 0, width, height);
    try {
      return await shoot(this.step);
    } finally {
      [this.filming, this.aids.visible] = [false, true];
      this.resize();
    }
  }

  /** Puts the light and the floor where the actors are. */
  private placeScenery(): void {
    const { group, floors, world, shotCamera } = this;
    const [middle, scale] = [
      (group?.center ?? this.focus).clone(),
      Math.max((group?.radius ?? 0) / ALONE, 1),
    ];
    const [cos, sin] = world.matrix.elements;
    const heading = Math.atan2(sin, cos);
    this.ground.visible = !(this.visitor || this.sceneryHidden);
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
    const panelHeight = THREE.MathUtils.clamp(this.panelHeight - HEADER, 0, clientHeight / 2);
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.zoom = this.magnification * (1 - (1.1 * panelHeight) / clientHeight);
    this.camera.setViewOffset(
      clientWidth,
      clientHeight,
      0,
      panelHeight / 2,
      clientWidth,
      clientHeight,
    );
  }
}
