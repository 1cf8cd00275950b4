import { signal } from "@preact/signals";
import { Group, type Material } from "three";
import type { Connection } from "../connection";
import { Character } from "../scene/character";
import { followRig } from "../scene/follow-rig";
import { ghostMaterial } from "../scene/ghost-material";
import { placeWith } from "./placement";

const PAINTS = { before: [0x56d18b, 0x1d6b42], after: [0xb48cff, 0x503696] };
const OPACITIES = [0.34, 0.15];

/** How many onion skins are shown on each side of the playhead, from 0 to 2. */
export const onionDepth = signal(1);

/** The nearest keys as ghosts: green before the playhead, and violet after it. */
export class OnionSkins extends Group {
  private readonly ghosts = { before: [] as Character[], after: [] as Character[] };

  constructor(
    private readonly connection: Connection,
    private readonly character: Character,
  ) {
    super();
  }

  update(): void {
    const { guides, timeline } = this.connection.latest;
    const current = this.visible && !timeline?.playing && guides?.rig === this.character.rig?.id;
    for (const side of ["before", "after"] as const) {
      const keys = current ? (guides?.[side].slice(0, onionDepth.value) ?? []) : [];
      const ghosts = this.ghosts[side];
      while (ghosts.length < keys.length) ghosts.push(this.ghost(side, ghosts.length));
      ghosts.forEach((ghost, place) => {
        ghost.object.visible = place < keys.length && ghost.rig?.id === guides?.rig;
        if (!ghost.object.visible || !ghost.rig) return;
        placeWith(this.character, ghost.object);
        ghost.show({ rig: ghost.rig.id, joints: keys[place].joints });
      });
    }
  }

  private ghost(side: keyof typeof PAINTS, place: number): Character {
    const [colour, glow] = PAINTS[side];
    const ghost = new Character(keptBehind(ghostMaterial(colour, glow, OPACITIES[place])));
    followRig(ghost, this.connection);
    this.add(ghost.object);
    return ghost;
  }
}

/**
 * Makes a material draw as if farther off, so that a ghost never covers the character. This is off
 * in a headset, where stereo vision would show it.
 */
function keptBehind(paint: Material): Material {
  const farther = { value: 1 };
  paint.onBeforeRender = ({ xr }) => Object.assign(farther, { value: xr.isPresenting ? 1 : 1.4 });
  paint.onBeforeCompile = (shader) => {
    shader.uniforms.farther = farther;
    shader.vertexShader = `uniform float farther;\n${shader.vertexShader}`.replace(
      "#include <project_vertex>",
      "$&\ngl_Position = projectionMatrix * vec4(farther * mvPosition.xyz, 1.0);",
    );
  };
  return paint;
}
