import * as THREE from "three";
import type { Connection } from "../connection";

const FIELD = THREE.MathUtils.degToRad(130);
const [PERIOD_MS, RETRY_MS] = [33, 250];

/** The infrared picture of a Leap on the headset, behind everything else. */
export class SeeThrough extends THREE.Mesh<THREE.SphereGeometry, THREE.MeshBasicMaterial> {
  on = false;
  private fetching = false;

  constructor(private readonly connection: Connection) {
    const [across, down] = [-Math.PI / 2 - FIELD / 2, (Math.PI - FIELD) / 2];
    super(
      // Mirrored, to be seen from inside.
      new THREE.SphereGeometry(20, 24, 24, across, FIELD, down, FIELD).scale(-1, 1, 1),
      new THREE.MeshBasicMaterial({ color: 0x909090, depthWrite: false, depthTest: false }),
    );
    Object.assign(this, { name: "Infrared", visible: false, renderOrder: -10 });
  }

  switch(on: boolean): void {
    this.on = on;
    this.visible &&= on;
    if (on && !this.fetching) this.stream();
  }

  /** Fetches one picture at a time, so that a slow link shows fewer pictures and never old ones. */
  private async stream(): Promise<void> {
    this.fetching = true;
    while (this.on) {
      const picture = await this.fetch().catch(() => undefined);
      this.visible = this.on && picture !== undefined;
      if (picture) this.display(picture);
      await new Promise((resume) => setTimeout(resume, picture ? PERIOD_MS : RETRY_MS));
    }
    this.fetching = false;
  }

  private async fetch(): Promise<ImageBitmap | undefined> {
    const response = await fetch(this.connection.route("/infrared.jpg"));
    if (response.status !== 200) return undefined;
    return createImageBitmap(await response.blob(), { imageOrientation: "flipY" });
  }

  private display(picture: ImageBitmap): void {
    const old = this.material.map as THREE.Texture<ImageBitmap> | null;
    old?.image.close();
    old?.dispose();
    const settings = {
      colorSpace: THREE.SRGBColorSpace,
      generateMipmaps: false,
      needsUpdate: true,
    };
    this.material.map = Object.assign(new THREE.Texture(picture), settings);
    this.material.map.minFilter = THREE.LinearFilter;
    if (!old) this.material.needsUpdate = true;
  }
}
