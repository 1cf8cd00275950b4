import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { floor, NIGHT } from "./floor";

/** Every character is shown this tall, so that one set of lights and cameras suits them all. */
export const SHOWN_HEIGHT = 1.75;

const TARGET = new THREE.Vector3(0, 0, 1.12);
const DISTANCE = 6;
const ELEVATION = 0.12;

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(30, 1, 0.1, 80);
  readonly controls: OrbitControls;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly lights = lights();
  private distance = DISTANCE;

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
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
    this.scene.add(floor(), this.lights);

    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.maxPolarAngle = Math.PI / 2 + 0.08;
    this.controls.minDistance = 1;
    this.controls.maxDistance = 14;
    this.lookFrom(0.3);
    new ResizeObserver(() => this.resize(canvas)).observe(canvas);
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

  lookFrom(azimuth: number): void {
    this.controls.target.copy(TARGET);
    this.camera.position.set(Math.cos(azimuth), Math.sin(azimuth), ELEVATION);
    this.camera.position.setLength(this.distance).add(TARGET);
    this.controls.update();
  }

  animate(update: (seconds: number) => void): void {
    let before = performance.now();
    this.renderer.setAnimationLoop(() => {
      const now = performance.now();
      update((now - before) / 1000);
      before = now;
      this.lights.rotation.z = this.azimuth; // the side that is watched is the side that is lit
      this.renderer.render(this.scene, this.camera);
    });
  }

  private resize({ clientWidth, clientHeight }: HTMLCanvasElement): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight;
    this.camera.updateProjectionMatrix();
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
  sky.position.set(0.6, 0.2, 1);
  return new THREE.Group().add(key, rim, sky);
}
