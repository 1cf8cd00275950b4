// The timeline's Keys view: one lane of whole keys, and its toolbar.
import { signal } from "@preact/signals";
import type { KeyMark } from "../generated";
import { Button, Segments } from "../ui/controls";
import { drag, type Gesture } from "../ui/gesture";
import { capitalised, count } from "../ui/words";
import { earliest, movable, shiftedKeys } from "./key-shifts";
import {
  choose,
  chosen,
  cursor,
  deleteKeys,
  duplicateKeys,
  framesOf,
  type Interpolation,
  interpolate,
  keyed,
  keys,
  moveKeys,
  selectedParts,
  shift,
  targets,
} from "./keys";
import {
  ACCENT,
  type Brush,
  Lane,
  lanesBox,
  Picture,
  PLAIN,
  placed,
  scale,
  secondsAt,
} from "./lanes";
import { fps, running, seek, seekFrame } from "./playhead";
import type { Span } from "./strip-times";

const REACH = 9; // pixels from a key
const WELL = "#131218";
const SHAPES: Record<string, Path2D> = {
  stepped: new Path2D("M-.8-.8H.8V.8H-.8z"),
  linear: new Path2D("M0-1.15 1.15 0 0 1.15-1.15 0z"),
  eased: new Path2D("M.92 0A.92.92 0 1 0-.92 0 .92.92 0 1 0 .92 0z"),
  fitted: new Path2D("M0-1.1 1 .8H-1z"),
};

const box = signal<Span | undefined>(undefined);
const xOf = (frame: number) => scale.value.x(keyed.value?.seconds(frame) ?? 0);

export const KeyLane = ({ name, tall }: { name: string; tall?: boolean }) => (
  <Lane class={tall ? "keys tall" : "keys"} head={<span>{name}</span>} press={press}>
    {box.value && <i class="box" style={placed(box.value)} />}
    <Picture label="The keys" paint={paintEdited} />
  </Lane>
);

/** A gesture in which the selected keys follow the pointer, starting at `from`. */
export function shifting(from: MouseEvent, copying: boolean): Gesture {
  const frameAt = (event: MouseEvent) => keyed.value?.frameAt(secondsAt(event)) ?? 0;
  return {
    move(event) {
      const copy = !keyed.value?.singly && (copying || event.altKey || event.ctrlKey);
      const by = Math.max(frameAt(event) - frameAt(from), earliest(targets.value, copy));
      shift.value = { by, copy };
    },
    end: () => shift.value && moveKeys(shift.value),
    cancel: () => (shift.value = undefined),
  };
}

/** A click selects a key and seeks to it. A drag moves the selection, or draws a box. */
function press(down: PointerEvent): void {
  const [source, all, before] = [keyed.value, framesOf(keys.value), framesOf(chosen.value)];
  if (!source || down.button) return;
  const gap = (frame: number) => Math.abs(xOf(frame) + lanesBox.value.left - down.clientX);
  const [key] = all.filter((one) => gap(one) < REACH).sort((a, b) => gap(a) - gap(b));
  const adding = down.shiftKey && !source.singly;
  const kept = adding ? before : [];
  if (key === undefined) {
    const close = () => (box.value = undefined);
    const move = (event: PointerEvent) => {
      const [from, to] = [secondsAt(down), secondsAt(event)].sort((a, b) => a - b);
      box.value = [from, to];
      choose([
        ...kept,
        ...all.filter((one) => from < source.seconds(one) && source.seconds(one) < to),
      ]);
    };
    const scrubbing = (event: PointerEvent) => seekFrame(secondsAt(event) * fps.value);
    choose(kept);
    drag(down, {
      move: source.singly ? scrubbing : move,
      end: close,
      cancel: close,
      click: () => adding || scrubbing(down),
    });
    return;
  }
  const had = before.includes(key);
  if (!had) choose([...kept, key]);
  const click = () => {
    if (adding) return had && choose(before.filter((one) => one !== key));
    choose([key]);
    return seek(source.seconds(key));
  };
  drag(down, { ...shifting(down, key === 0 && chosen.value.length === 1), click });
}

function paintEdited(brush: Brush, width: number, height: number): void {
  const shown = shift.value
    ? shiftedKeys(keys.value, targets.peek(), shift.value)
    : { keys: keys.value, chosen: new Set(framesOf(chosen.value)) };
  const xs = shown.keys.map(({ frame }) => xOf(frame));
  brush.fillStyle = "#ffffff1f";
  brush.fillRect(xs[0], height / 2 - 1, xs[xs.length - 1] - xs[0], 2);
  // Draw only what is in view, and one key a pixel at most, so that many keys cost little.
  for (const selected of [false, true]) {
    let drawn = -Infinity;
    brush.fillStyle = brush.strokeStyle = selected ? ACCENT : PLAIN;
    shown.keys.forEach((key, at) => {
      const x = xs[at];
      if (shown.chosen.has(key.frame) !== selected || x < -9 || x > width + 9 || x < drawn + 1)
        return;
      drawn = x;
      const room = Math.min(x - (xs[at - 1] ?? -Infinity), (xs[at + 1] ?? Infinity) - x);
      if (room < 6)
        brush.fillRect(x - 0.5, height / 2 - (key.whole ? 7 : 3), 1, key.whole ? 14 : 6);
      else paintKey(brush, key, [x, height / 2], Math.min(0.42 * room, 6.5, height / 4));
    });
  }
}

function paintKey(brush: Brush, key: KeyMark, [x, y]: number[], size: number): void {
  brush.save();
  brush.transform(size, 0, 0, size, x, y);
  brush.lineWidth = 0.26;
  if (!key.whole) brush.fillStyle = WELL;
  brush.fill(SHAPES[key.interpolation]);
  brush.stroke(SHAPES[key.interpolation]);
  brush.restore();
}

export function KeyTools() {
  const [source, some] = [keyed.value, targets.value];
  if (!source) return null;
  const kind = source.kinds.find(
    (one) => some.length && some.every((key) => key.interpolation === one),
  );
  return (
    <>
      <small>{keyReadout()}</small>
      <Button act={source.add} title="Add a key at the playhead (I)">
        Add key
      </Button>
      {!source.singly && (
        <Button
          icon="copy"
          label="Duplicate keys"
          title="Copy the selected keys to the playhead (Shift+D)"
          disabled={!some.length || running.value || some[0].frame === cursor.value}
          act={duplicateKeys}
        />
      )}
      <Button
        icon="delete"
        label="Delete keys"
        title={`Delete the selected keys, or the one at the playhead${selectedParts().length ? ", of the selected parts" : ""} (X)`}
        disabled={!movable(some, false).length}
        act={deleteKeys}
      />
      <Segments
        bare
        label="Interpolation"
        value={kind as Interpolation}
        set={interpolate}
        disabled={!some.length}
        options={source.kinds.map((one) => [
          one,
          <i key={one} class={`shape ${one}`} role="img" aria-label={capitalised(one)} />,
          `${capitalised(one)}, from this key to the next (T)`,
        ])}
      />
    </>
  );
}

function keyReadout(): string {
  const at = running.value ? -1 : keys.value.findIndex(({ frame }) => frame === cursor.value);
  if (shift.value) return `${shift.value.copy ? "Copying" : "Moving"} by ${shift.value.by} frames`;
  if (chosen.value.length > 1) return `${count(chosen.value.length, "key")} selected`;
  if (at < 0) return count(keys.value.length, "key");
  return `Key ${at + 1} of ${keys.value.length}${keys.value[at].whole ? "" : ", of some parts"}`;
}
