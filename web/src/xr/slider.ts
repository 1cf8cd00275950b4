import { computed } from "@preact/signals";
import * as THREE from "three";
import { keyed, keys as marks } from "../timeline/keys";
import { frame as cursor, fps, seekFrame, span } from "../timeline/playhead";
import { type Control, TOP } from "./poke";
import { ACCENT, type Brush, dot, MUTED, Sign, slab, TEXT, WELL, write } from "./sign";

// Metres. The three lanes are given by their middles' heights.
export const WIDTH = 0.404;
const SPAN = 0.376; // from the first frame to the last
const [KEYS, TRACK, TAPE, LANE] = [0.031, 0.003, -0.029, 0.029];
const TAPE_STEP = 0.014; // for each frame
const TREMBLE = 0.005; // a finger that has moved less has only tapped
const KEY_GRASP = 0.012;
const COARSE = 0.002; // for each frame; any finer, and a finger cannot pick a frame
const STICKY = 0.7; // frames that a finger must move to reach the next frame
const KEY_COLOUR = "#6cb2ff";

// In frames of the shot.
const length = computed(() => Math.max(Math.round(span.value[1] * fps.value), 1));
const keys = computed(() =>
  marks.value.map(({ frame }) => Math.round((keyed.value?.seconds(frame) ?? 0) * fps.value)),
);
const seek = (to: number) => seekFrame(Math.min(to, length.value));

/** The timeline: keys to drag, a track to poke or scrub, and a tape that goes frame by frame. */
export class Slider extends THREE.Group {
  readonly controls: Control[];
  private readonly ruler = new Sign(WIDTH, 2 * LANE);
  private readonly tape = new Sign(WIDTH, LANE);
  private readonly cursor = knob(new THREE.BoxGeometry(0.005, 0.03, TOP), ACCENT);
  private readonly carried = knob(new THREE.SphereGeometry(0.008, 16, 10), KEY_COLOUR);
  /** The key that is being dragged. */
  moving?: { from: number; to: number };

  constructor(private readonly tick: () => void) {
    super();
    Object.assign(this.ruler, { name: "Track" }).position.set(0, (KEYS + TRACK) / 2, 0.001);
    Object.assign(this.tape, { name: "Tape" }).position.set(0, TAPE, 0.001);
    this.add(this.ruler, this.tape, this.cursor, this.carried);
    this.controls = [this.keyLane(), this.track(), this.fineTape()];
  }

  show(): void {
    this.cursor.position.set(this.xOf(cursor.value), TRACK, TOP / 2);
    this.carried.visible = this.moving !== undefined;
    this.carried.position.set(this.xOf(this.moving?.to ?? 0), KEYS, 0.008);
    const middle = this.moving?.to ?? cursor.value;
    this.ruler.paint([keys.value, length.value, fps.value], (brush) => this.paintRuler(brush));
    this.tape.paint([keys.value, length.value, middle], (brush) => this.paintTape(brush, middle));
  }

  private get step(): number {
    return SPAN / length.value;
  }

  private xOf(frame: number): number {
    return frame * this.step - SPAN / 2;
  }

  private keyNear(x: number, within: number): number | undefined {
    const away = (frame: number) => Math.abs(this.xOf(frame) - x);
    const near = keys.value.filter((frame) => away(frame) < within);
    return near.sort((a, b) => away(a) - away(b))[0];
  }

  private keyLane(): Control {
    return this.lane(KEYS, (x) => {
      const from = this.keyNear(x, KEY_GRASP);
      const at = cursor.value;
      if (from === undefined) return undefined;
      const tap = () => seek(from);
      if (from === keys.value[0]) return { from, step: Infinity, move() {}, tap };
      return {
        from,
        step: this.step,
        tap,
        move: (frame) => {
          // On a long timeline, the cursor is set with the tape and the key is dropped on it.
          const drawn = this.step < COARSE && Math.abs(frame - at) * this.step < TREMBLE;
          this.moving = { from, to: Math.max(drawn ? at : frame, 1) };
        },
        end: (lifted) => {
          const to = this.moving?.to ?? from;
          this.moving = undefined;
          if (!lifted || to === from) return;
          const [own, source] = [marks.value[keys.value.indexOf(from)]?.frame ?? 0, keyed.value];
          source?.move([own], { by: source.frameAt(to / fps.value) - own, copy: false });
          seek(to);
        },
      };
    });
  }

  private track(): Control {
    return this.lane(TRACK, (x) => {
      const from = this.keyNear(x, TREMBLE) ?? Math.round((x + SPAN / 2) / this.step);
      const move = (frame: number) => seek(frame);
      return { from, step: this.step, move, begin: () => move(from) };
    });
  }

  private fineTape(): Control {
    return this.lane(TAPE, (x) => {
      const from = cursor.value;
      const move = (frame: number) => seek(frame);
      return { from, step: -TAPE_STEP, move, tap: () => move(from + x / TAPE_STEP) };
    });
  }

  /** A lane along which a finger counts whole frames from where it came down. */
  private lane(y: number, strokeAt: (x: number) => Stroke | undefined): Control {
    let held: (Stroke & { x: number; frame: number; dragged: boolean }) | undefined;
    return {
      covers: (point) =>
        !held &&
        Math.abs(point.x) < WIDTH / 2 &&
        Math.abs(point.y - this.position.y - y) < LANE / 2 &&
        strokeAt(point.x) !== undefined,
      press: ({ x }) => {
        const stroke = strokeAt(x);
        held = stroke && { ...stroke, x, frame: stroke.from, dragged: false };
        held?.begin?.();
      },
      drag: ({ x }) => {
        if (!held || (!held.dragged && Math.abs(x - held.x) < TREMBLE)) return;
        held.dragged = true;
        const wanted = held.from + (x - held.x) / held.step;
        const within = THREE.MathUtils.clamp(wanted, 0, length.value);
        if (Math.abs(within - held.frame) < STICKY) return;
        held.frame = Math.round(within);
        held.move(held.frame);
        this.tick();
      },
      release: (lifted) => {
        if (lifted && !held?.dragged) held?.tap?.();
        held?.end?.(lifted);
        held = undefined;
      },
    };
  }

  private paintRuler(brush: Brush): void {
    const [frames, rate] = [length.value, fps.value];
    const at = (frame: number) => 1000 * this.xOf(frame);
    slab(brush, [-500 * WIDTH, -29, 1000 * WIDTH, 57], WELL);
    slab(brush, [-500 * SPAN - 2, 1, 1000 * SPAN + 4, 7], "#4a4855");
    const every =
      [1, 2, 5, 10, 30, 60, 120, 300, 600].find((one) => frames / rate / one <= 9) ?? 1800;
    for (let seconds = 0; seconds * rate <= frames + 0.5; seconds += every) {
      slab(brush, [at(seconds * rate) - 0.5, 8, 1, 5], MUTED);
      write(brush, `${seconds} s`, [at(seconds * rate), 20.5], 10.5, MUTED);
    }
    for (const frame of keys.value) {
      slab(brush, [at(frame) - 0.5, -14, 1, 15], KEY_COLOUR);
      dot(brush, [at(frame), -14], 7, WELL);
      dot(brush, [at(frame), -14], 6, KEY_COLOUR);
    }
  }

  private paintTape(brush: Brush, middle: number): void {
    const either = Math.floor((SPAN / TAPE_STEP) * 0.5);
    const marked = new Set(keys.value);
    const last = Math.min(middle + either, length.value);
    const every = last < 1000 ? 2 : 4;
    slab(brush, [-500 * WIDTH, -14, 1000 * WIDTH, 28], WELL);
    slab(brush, [-11, -14, 22, 28], "#5a4222");
    write(brush, "‹", [-500 * WIDTH + 7, -1], 18, MUTED);
    write(brush, "›", [500 * WIDTH - 7, -1], 18, MUTED);
    for (let frame = Math.max(middle - either, 0); frame <= last; frame++) {
      const [x, colour] = [1000 * TAPE_STEP * (frame - middle), frame === middle ? TEXT : MUTED];
      if (marked.has(frame)) dot(brush, [x, -7], 3.5, KEY_COLOUR);
      else slab(brush, [x - 0.5, -11, 1, 7], colour);
      if ((frame - middle) % every === 0) write(brush, String(frame), [x, 6], 10.5, colour);
    }
  }
}

/** What a finger that came down on a lane does. */
interface Stroke {
  from: number;
  /** Metres for each frame. */
  step: number;
  move(frame: number): void;
  begin?(): void;
  tap?(): void;
  end?(lifted: boolean): void;
}

function knob(shape: THREE.BufferGeometry, color: string): THREE.Mesh {
  const paint = new THREE.MeshLambertMaterial({ color, emissive: color, emissiveIntensity: 0.45 });
  return new THREE.Mesh(shape, paint);
}
