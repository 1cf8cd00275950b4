import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { stageClock } from "./clock";
import { floor, NIGHT, TravellingFloor } from "./floor";

/** Every character is shown this tall, so that one set of lights and cameras suits them all. */
export const SHOWN_HEIGHT = 1.75;

const TARGET = new THREE.Vector3(0, 0, 1.12);
const DISTANCE = 6;
const ELEVATION = 0.12;
const LAG = 0.3; // seconds by which the view trails a character that travels
const LEASH = 0.45; // and the most metres
const LIFT = 0.68; // of a footer's height, by which the view is raised over it
const HEADROOM = 1.15; // how high its hips go before the view rises

/** Someone who stands on the stage, in a headset. */
export interface Visitor {
  camera: THREE.PerspectiveCamera;
  azimuth: number;
}

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(30, 1, 0.1, 80);
  readonly controls: OrbitControls;
  /** Whether the camera goes along with a puppet that is performed. */
  following = true;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly lights = lights();
  private readonly floors = { home: floor(), travelling: new TravellingFloor() };
  private readonly ground = new THREE.Group().add(...Object.values(this.floors));
  private readonly focus = new THREE.Vector3();
  private readonly watched = new THREE.Vector3(); // the focus, unless the camera has stayed behind
  private stripped = false;
  private distance = DISTANCE;
  private covered = 0;
  private closeness = 1;
  private lift = LIFT;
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
    this.floors.travelling.visible = false;
    this.scene.add(this.ground, this.lights);

    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.maxPolarAngle = Math.PI / 2 + 0.08;
    this.controls.minDistance = 1;
    this.controls.maxDistance = 14;
    this.lookFrom(0.3);
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  /** Steps back far enough to see this many metres more of the stage's width. */
  widen(metres: number): void {
    const distance = DISTANCE + 0.55 * metres;
    if (distance === this.distance) return;
    this.distance = distance;
    this.lookFrom(this.azimuth);
  }

  /** Radians round from the character's front, towards its left. */
  get azimuth(): number {
    const { x, y } = this.camera.position.clone().sub(this.controls.target);
    return Math.atan2(y, x);
  }

  /** `rise` is how high the camera is for each metre that it is away. */
  lookFrom(azimuth: number, rise = ELEVATION): void {
    this.controls.target.copy(TARGET).add(this.watched);
    this.camera.position.set(Math.cos(azimuth), Math.sin(azimuth), rise);
    this.camera.position.setLength(this.distance).add(this.controls.target);
    this.controls.update();
  }

  /** The light and the floor keep up with these hips, and so may the camera. */
  follow(hips: THREE.Vector3, seconds: number, withCamera = true): void {
    const kept = Math.exp(-seconds / LAG);
    const astray = this.watched.clone().sub(this.focus).multiplyScalar(kept);
    const goal = hips.clone().setZ(Math.max(hips.z - HEADROOM, 0));
    const behind = this.focus.clone().sub(goal).multiplyScalar(kept);
    this.moveFocus(goal.add(behind.clampLength(0, LEASH)), true);
    if (withCamera) this.watch(astray.add(this.focus));
  }

  goHome(): void {
    this.moveFocus(new THREE.Vector3(), false);
    this.watch(this.focus);
    this.controls.update();
  }

  /** Leaves only the characters, over nothing. */
  strip(): void {
    this.scene.background = null;
    this.stripped = true;
  }

  /** Frames the character above so many pixels at the bottom. */
  makeRoom(pixels: number): void {
    this.covered = pixels;
    this.resize();
  }

  /** Shows the character so many times larger. */
  magnify(factor: number, lift = LIFT): void {
    [this.closeness, this.lift] = [factor, lift];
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
      const { camera, azimuth } = this.visitor ?? this;
      this.ground.visible = !(this.visitor || this.stripped);
      this.lights.rotation.z = azimuth; // the side that is watched is the side that is lit
      this.renderer.render(this.scene, camera);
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
    this.filming = true;
    this.renderer.setDrawingBufferSize(width, height, 1);
    this.camera.setViewOffset(width, height, 0, 0, width, height);
    try {
      return await shoot(this.step);
    } finally {
      this.filming = false;
      this.resize();
    }
  }

  private watch(place: THREE.Vector3): void {
    const shift = place.clone().sub(this.watched);
    for (const point of [this.watched, this.camera.position, this.controls.target])
      point.add(shift);
  }

  private moveFocus(focus: THREE.Vector3, travelling: boolean): void {
    this.focus.copy(focus);
    this.lights.position.copy(focus);
    this.floors.travelling.centreOn(focus);
    this.floors.travelling.visible = travelling;
    this.floors.home.visible = !travelling;
  }

  private resize(): void {
    if (this.renderer.xr.isPresenting || this.filming) return;
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const share = Math.min(this.covered / clientHeight, 0.4);
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.zoom = this.closeness * (1 - share / 2);
    const lift = this.lift * share * clientHeight;
    this.camera.setViewOffset(clientWidth, clientHeight, 0, lift, clientWidth, clientHeight);
  }
}

function lights(): THREE.Group {
  const key = new THREE.DirectionalLight(0xffeedb, 2.7);
  key.position.set(3.2, -2.6, 5);
  key.castShadow = true;
  key.shadow.mapSize.set(1536, 1536);
  key.shadow.radius = 3;
  key.shadow.normalBias = 0.015;
  Object.assign(key.shadow.camera, { left: -2.3, right: 2.3, top: 2.6, bottom: -2, far: 12 });
  const rim = new THREE.DirectionalLight(0x9db8ff, 1.7);
  rim.position.set(-3, 3.5, 1.6);
  const sky = new THREE.HemisphereLight(0xdfe3ff, 0x6b5442, 0.6);
  sky.position.set(600, 200, 1000); // it shines towards the origin, however far the lights travel
  return new THREE.Group().add(key, key.target, rim, rim.target, sky);
}
