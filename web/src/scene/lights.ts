import * as THREE from "three";

const SHADOWED = { left: -2.3, right: 2.3, top: 2.6, bottom: -2, far: 12 }; // metres

export class Lights extends THREE.Group {
  private readonly key = new THREE.DirectionalLight(0xffeedb, 2.7);

  constructor() {
    super();
    const { key } = this;
    key.position.set(3.2, -2.6, 5);
    key.castShadow = true;
    key.shadow.mapSize.set(1536, 1536);
    key.shadow.radius = 3;
    const rim = new THREE.DirectionalLight(0x9db8ff, 1.7);
    rim.position.set(-3, 3.5, 1.6);
    const sky = new THREE.HemisphereLight(0xdfe3ff, 0x6b5442, 0.6);
    sky.position.set(600, 200, 1000); // it shines towards the origin, however far the lights travel
    this.add(key, key.target, rim, rim.target, sky);
  }

  /** Centres the lights on `middle`, over `scale` times the area that one character needs. */
  aim(middle: THREE.Vector3, scale: number, azimuth: number): void {
    const { shadow } = this.key;
    this.position.copy(middle);
    this.scale.setScalar(scale);
    this.rotation.z = azimuth;
    for (const [edge, metres] of Object.entries(SHADOWED))
      Object.assign(shadow.camera, { [edge]: scale * metres });
    shadow.normalBias = 0.015 * scale;
    shadow.camera.updateProjectionMatrix();
  }
}
