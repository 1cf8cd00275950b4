// The list of channels, the dope sheet, and the toolbar that it shares with the curve editor.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { actor, actors, edit, select } from "../editor";
import type { Row } from "../generated";
import { Button, Choice, MenuButton, NumberField } from "../ui/controls";
import { capitalised, count } from "../ui/words";
import { cellsOf, framesIn } from "./curve-maths";
import { ACCENT, type Brush, Lane, Picture, PLAIN } from "./lanes";
import { colourOf, titleOf } from "./parts";
import { ownStrips, subject } from "./range";
import {
  activate,
  active,
  allRows,
  BODY,
  editable,
  listed,
  onlySelected,
  opened,
  problem,
  selection,
  sheet,
  sheetView,
  shownSelection,
  xOf,
} from "./sheet";
import {
  addKeys,
  box,
  deleteSelected,
  dragReadout,
  frameAll,
  frameSelected,
  type Mark,
  moveSelected,
  pressKeys,
  selectedKeys,
  setTangents,
  snapping,
  TANGENTS,
} from "./sheet-edits";

const ROW = 18; // pixels, as in the style sheet

const scrolled = signal(0);

export function SheetLane(props: {
  view: "sheet" | "curves";
  press(down: PointerEvent): void;
  children: ComponentChildren;
}) {
  useEffect(() => {
    [sheetView.value, scrolled.value] = [props.view, 0];
    return () => {
      if (sheetView.value === props.view) sheetView.value = undefined;
    };
  }, []);
  const [x, y, a, b] = box.value ?? [];
  const corner = `left: ${Math.min(x, a)}px; top: ${Math.min(y, b)}px`;
  return (
    <Lane class="sheet" head={<Channels />} press={props.press}>
      {props.children}
      {problem.value && <small>{capitalised(problem.value)}</small>}
      {box.value && (
        <i
          class="box"
          style={`${corner}; width: ${Math.abs(a - x)}px; height: ${Math.abs(b - y)}px`}
        />
      )}
    </Lane>
  );
}

/** The selected actor's channels, and then a row for each other actor. */
const Channels = () => (
  <div
    class="channels"
    onScroll={({ currentTarget }) => (scrolled.value = currentTarget.scrollTop)}
  >
    {listed.value.map((row) => (
      <Channel key={row.name} row={row} />
    ))}
    {actors.value.map(
      (one) =>
        one !== actor.value && (
          <div key={one.id}>
            <Button class="name" act={() => select(one)}>
              {one.name}
            </Button>
          </div>
        ),
    )}
  </div>
);

function Channel({ row }: { row: Row }) {
  const { name, kind, parent } = row;
  const [isOpen, title] = [opened.value.includes(name), titleOfRow(row)];
  const toggle = () =>
    (opened.value = isOpen ? opened.value.filter((one) => one !== name) : [...opened.value, name]);
  return (
    <div
      class={row === BODY ? "" : parent === BODY.name ? "part" : "joint"}
      style={`--side: ${colourOf([name])}`}
    >
      {kind === "part" && row !== BODY && (
        <Button class="repeats" label={`${isOpen ? "Close" : "Open"} ${title}`} act={toggle}>
          {isOpen ? "▾" : "▸"}
        </Button>
      )}
      <button
        type="button"
        class="name"
        title={title}
        aria-pressed={active.value.includes(name)}
        onClick={({ shiftKey, ctrlKey }) => activate(name, shiftKey || ctrlKey)}
      >
        {title}
      </button>
    </div>
  );
}

function titleOfRow(row: Row): string {
  if (row === BODY) return actor.value?.name ?? "";
  if (actor.value?.kind !== "character" && row.kind !== "value") return capitalised(row.kind);
  const plain = /^(spine|chest|upperChest|neck|values|field_of_view)$/.test(row.title);
  const title = plain
    ? capitalised(row.title.replace(/_|(?=[A-Z])/g, " ").toLowerCase())
    : titleOf(row.title);
  return row.kind === "position" ? `${title}: position` : title;
}

/** The keys of the rows that are in view. */
function marks(height: number): Mark[] {
  return listed.value.flatMap(({ name }, at) => {
    const y = (at + 0.5) * ROW - scrolled.value;
    const frames = y > -ROW && y < height + ROW ? sheet.value?.keys[name] : undefined;
    return frames?.map((frame): Mark => ({ cell: [name, frame], x: xOf(frame), y })) ?? [];
  });
}

export function DopeSheet() {
  const press = (down: PointerEvent) =>
    pressKeys(down, marks((down.currentTarget as Element).clientHeight));
  return (
    <SheetLane view="sheet" press={press}>
      <Picture label="The dope sheet" paint={paintSheet} />
      {sheet.value && !editable.value && (
        <small>This strip has no keys. Press Reduce to make some</small>
      )}
    </SheetLane>
  );
}

function paintSheet(brush: Brush, width: number, height: number): void {
  const parents = new Map(allRows.value.map(({ name, parent }) => [name, parent]));
  const isChosen = (name: string | undefined, frame: number): boolean =>
    name !== undefined &&
    (shownSelection.value.get(name)?.has(frame) || isChosen(parents.get(name), frame));
  listed.value.forEach(({ kind }, at) => {
    brush.fillStyle = kind === "part" ? "#ffffff12" : "#ffffff06";
    brush.fillRect(0, at * ROW - scrolled.value, width, ROW - 1);
  });
  marks(height).forEach(({ cell, x, y }, at, all) => {
    const gaps = [all[at - 1], all[at + 1]].map((one) => (one?.y === y ? Math.abs(one.x - x) : 99));
    const size = Math.min(5, 0.6 * Math.min(...gaps));
    brush.fillStyle = isChosen(...cell) ? ACCENT : PLAIN;
    brush.beginPath();
    if (size < 2) brush.rect(x - 0.5, y - 4, 1, 8);
    else
      for (const way of [-1, 0, 1, 2]) brush.lineTo(x + (way % 2) * size, y + ((way - 1) % 2) * 5);
    brush.fill();
  });
}

export function SheetTools({ children }: { children?: ComponentChildren }) {
  const [strip, frames, [key]] = [subject.value, framesIn(selection.value), selectedKeys()];
  const chosen = cellsOf(selection.value).length;
  const flip = (which: typeof snapping, text: string): [string, () => unknown] => [
    `${which.value ? "✓ " : ""}${text}`,
    () => (which.value = !which.value),
  ];
  return (
    <>
      <small>{dragReadout.value || (chosen > 1 && count(chosen, "key"))}</small>
      {ownStrips.value.length > 1 && !chosen && (
        <Choice
          bare
          label="Strip"
          options={ownStrips.value.map(({ id, name }) => [id, name])}
          value={strip?.id}
          set={(id) =>
            actor.value &&
            select(
              actor.value,
              ownStrips.value.find((one) => one.id === id),
            )
          }
        />
      )}
      {chosen > 0 && (
        <>
          <NumberField
            bare
            label="Key's frame"
            title="The first selected key's frame"
            value={frames[0]}
            set={(frame) => moveSelected({ by: Math.round(frame) - frames[0] })}
          />
          {key && (
            <NumberField
              bare
              label="Key's value"
              title="The selected keys' value, in degrees or centimetres"
              value={key.value}
              set={(level) => moveSelected({ scale: 0, level })}
            />
          )}
          <MenuButton
            title="Set the selected keys' tangents (T)"
            items={TANGENTS.map((one) => [capitalised(one), () => setTangents(one)])}
          >
            {key ? capitalised(key.tangent) : "Tangents"}
          </MenuButton>
          <Button
            icon="delete"
            label="Delete keys"
            title="Delete the selected keys (X)"
            act={deleteSelected}
          />
        </>
      )}
      {!chosen && children}
      {!chosen && editable.value && (
        <Button
          icon="add"
          label="Add keys"
          title="Key the selected channels at the playhead (I)"
          act={addKeys}
        />
      )}
      {!editable.value && (
        <Button
          title="Reduce the strip to a few keys for each part, within 10 mm"
          act={() => edit("shot/reduce", { strip: `${strip?.id}`, per_part: true })}
        >
          Reduce
        </Button>
      )}
      <MenuButton
        icon="more"
        label="View options"
        items={[
          ["Frame all (Home)", frameAll],
          ["Frame selected (.)", frameSelected],
          flip(snapping, "Snap"),
          flip(onlySelected, "Only the selected parts"),
        ]}
      />
    </>
  );
}
