// The keys that the Keys view edits, of an actor or of a bent mesh, and this tab's selection.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { type Arguments, bending, call, edit, latest, posing, showing, stripOf } from "../editor";
import { type KeyMark, MESH_FPS } from "../generated";
import { movable, type Shift, shiftedKeys } from "./key-shifts";
import { playhead, running } from "./playhead";
import { shotTime, sourceTime } from "./strip-times";

export type Interpolation = NonNullable<Arguments<"timeline/interpolate">["kind"]>;

/**
 * A set of editable keys. `seconds` and `frameAt` convert between its frames and the shot's time.
 */
interface Keyed {
  keys: KeyMark[];
  kinds: Interpolation[];
  /** Whether its keys can only be moved and deleted one at a time, and never copied. */
  singly?: boolean;
  seconds(frame: number): number;
  frameAt(seconds: number): number;
  add(): Promise<boolean>;
  remove(frames: number[]): Promise<boolean>;
  move(frames: number[], shift: Shift): Promise<boolean>;
  interpolate(frames: number[], kind: Interpolation): Promise<boolean>;
}

/** The parts that are selected on the stage, named as commands take them. */
export const selectedParts = (): string[] =>
  (posing.value ? (latest.timeline?.selected ?? []) : []).map((joint) => `#${joint}`);

const keysFps = computed(() => latest.timeline?.fps ?? 24);
export const keysStrip = computed(() =>
  showing.value === "shot" ? stripOf(latest.shot?.keys) : undefined,
);

export const keyed = computed<Keyed | undefined>(() => {
  if (bending.value) return ofMesh();
  const [strip, fps] = [keysStrip.value, keysFps.value];
  return (
    strip && {
      keys: latest.project?.keys ?? [],
      kinds: ["stepped", "linear", "eased"],
      seconds: (frame) => shotTime(strip, frame / fps),
      frameAt: (seconds) => Math.round(sourceTime(strip, seconds) * fps),
      add: () => edit("timeline/key"),
      remove: (frames) => edit("timeline/delete_keys", { frames, parts: selectedParts() }),
      move: (frames, shift) => edit("timeline/move_keys", { frames, ...shift }),
      interpolate: (frames, kind) => edit("timeline/interpolate", { frames, kind }),
    }
  );
});

function ofMesh(): Keyed {
  const { keys = [], eased } = latest.deformation?.deformation ?? {};
  const [seconds, interpolation] = [
    (frame: number) => frame / MESH_FPS,
    eased ? "eased" : "linear",
  ];
  return {
    keys: keys.map(({ frame }) => ({ frame, time: seconds(frame), interpolation, whole: true })),
    kinds: ["linear", "eased"],
    singly: true,
    seconds,
    frameAt: (at) => Math.round(at * MESH_FPS),
    add: () => call("mesh_deformer/key"),
    remove: async ([frame]) =>
      (await call("mesh_deformer/seek", { seconds: seconds(frame) })) &&
      call("mesh_deformer/delete_key"),
    move: ([frame], { by }) =>
      call("mesh_deformer/move_key", { seconds: seconds(frame), to: seconds(frame + by) }),
    interpolate: (_, kind) => call("mesh_deformer/adjust", { curves: kind as "linear" | "eased" }),
  };
}

export const keys = computed(() => keyed.value?.keys ?? []);
/** The playhead, as a frame of the edited keys. */
export const cursor = computed(() => keyed.value?.frameAt(playhead.value) ?? 0);
const picked = signal<number[]>([]);
export const chosen = computed(() => {
  const frames = new Set(picked.value);
  return keys.value.filter(({ frame }) => frames.has(frame));
});
export const choose = (frames: number[]) => (picked.value = frames);
/** The shift of a drag that is under way. */
export const shift = signal<Shift | undefined>(undefined);

/** What an edit acts on: the selection, or else the key at the playhead. */
export const targets = computed(() =>
  chosen.value.length || running.value
    ? chosen.value
    : keys.value.filter(({ frame }) => frame === cursor.value),
);
export const framesOf = (some: KeyMark[]): number[] => some.map(({ frame }) => frame);

/**
 * Tells the editor which keys are selected, so that a drag or a paste changes them all. `deselect`
 * is called when the editor drops that selection.
 */
export function shareKeySelection(frames: ReadonlySignal<number[]>, deselect: () => unknown): void {
  computed(() => (posing.value && frames.value.length > 1 ? frames.value.join() : "")).subscribe(
    (listed) => {
      if (posing.value) edit("timeline/select_keys", { frames: listed });
    },
  );
  computed(() => latest.timeline?.held.length).subscribe(
    () => latest.timeline?.selected_keys.length || deselect(),
  );
}

shareKeySelection(
  computed(() => framesOf(chosen.value)),
  () => choose([]),
);
computed(() => `${keysStrip.value?.id} ${bending.value}`).subscribe(() => choose([]));
// Clear a selection left by a page that has closed, or its keys would change unseen.
computed(() => posing.value).subscribe(
  (is) => is && latest.timeline?.selected_keys.length && edit("timeline/select_keys"),
);

export async function moveKeys(by: Shift): Promise<void> {
  const frames = framesOf(movable(targets.value, by.copy));
  const after = shiftedKeys(keys.value, targets.value, by);
  if (by.by && frames.length && (await keyed.value?.move(frames, by))) choose([...after.chosen]);
  shift.value = undefined;
}

export const duplicateKeys = () =>
  moveKeys({ by: cursor.value - (targets.value[0]?.frame ?? cursor.value), copy: true });

/** Deletes the targets. If none can be deleted it still asks, so that the graph says why. */
export function deleteKeys() {
  const able = movable(targets.value, false);
  return keyed.value?.remove(
    able.length ? framesOf(able) : [targets.value[0]?.frame ?? cursor.value],
  );
}

export const interpolate = (kind: Interpolation) =>
  keyed.value?.interpolate(framesOf(targets.value), kind);

export function nextInterpolation() {
  const kinds = keyed.value?.kinds ?? [];
  return interpolate(
    kinds[(kinds.indexOf(targets.value[0]?.interpolation as Interpolation) + 1) % kinds.length],
  );
}
