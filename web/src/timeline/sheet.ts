// The state that the dope sheet and the curve editor share. Only what is in view is fetched.
import { batch, computed, effect, signal } from "@preact/signals";
import { actor, connection, latest, newestOnly, online, posing } from "../editor";
import type { Row, Sheet } from "../generated";
import { framesIn, type Selection } from "./curve-maths";
import { keysStrip, shareKeySelection } from "./keys";
import { scale } from "./lanes";
import { partOf } from "./parts";
import { parts, subject } from "./range";
import { shotTime, sourceTime } from "./strip-times";

const MOST_CHANNELS = 12;
const PIXELS_A_POINT = 3;
export const BODY: Row = { name: "body", title: "", parent: "", kind: "part", joint: null };

/** Which of the two views is shown, if either. */
export const sheetView = signal<"sheet" | "curves" | undefined>(undefined);
/** The graph's last answer. `dragged` is where a drag had put the selection when it was asked. */
const read = signal<Sheet & { view?: string; curvesOf: string; dragged?: Selection }>();
export const sheet = computed(() => {
  const [one, { id } = { id: -1 }] = [read.value, subject.value];
  return one?.strip === id && one.rig === actor.value?.rig ? one : undefined;
});
export const problem = signal("");
export const editable = computed(() => subject.value?.source.type === "keys");

export const selection = signal<Selection>(new Map());
/** Where the drag that is under way has moved the selection. */
export const carried = signal<Selection | undefined>(undefined);
export const shownSelection = computed(
  () => (carried.value && sheet.value?.dragged) || selection.value,
);
export const selectNone = () => (selection.value = new Map());

const rowsText = computed(() => JSON.stringify(sheet.value?.rows ?? []));
export const allRows = computed<Row[]>(() => JSON.parse(rowsText.value));
const jointsText = computed(() => (posing.value && latest.timeline?.selected.join()) || "");
const ofSelectedJoints = computed(() => {
  const joints = jointsText.value.split(",");
  return allRows.value.filter(({ joint }) => joints.includes(`${joint}`));
});

export const onlySelected = signal(true);
export const opened = signal<string[]>([]);
export const hiddenAxes = signal("");
const clicked = signal<string[]>([]);

/** The rows in the list of channels, starting with the actor's own. */
export const listed = computed<Row[]>(() => {
  const wanted = onlySelected.value ? ofSelectedJoints.value.map(({ parent }) => parent) : [];
  const isWanted = (part: string) => !wanted.length || wanted.includes(part);
  const rows = allRows.value.filter(({ name, parent }) =>
    parent === BODY.name ? isWanted(name) : isWanted(parent) && opened.value.includes(parent),
  );
  return [BODY, ...rows];
});

/** The active rows: those that were clicked, or else the selected joints', or else the first. */
export const active = computed<string[]>(() => {
  const names = [BODY, ...allRows.value].map(({ name }) => name);
  const own = clicked.value.filter((one) => names.includes(one));
  const channels = allRows.value.filter(({ kind }) => kind !== "part");
  const rows = ofSelectedJoints.value.filter(
    ({ joint }, at, all) => joint !== all[at - 1]?.joint, // a hand's position, without its rotation
  );
  return own.length ? own : (rows.length ? rows : channels.slice(0, 1)).map(({ name }) => name);
});

const curveNames = computed(() => {
  const isShown = ({ name, parent, kind }: Row) =>
    active.value.includes(name) ||
    (active.value.includes(parent) && kind !== "position") ||
    (active.value.includes(BODY.name) && kind === "position");
  const rows = allRows.value.filter((one) => one.kind !== "part" && isShown(one));
  const axes = [..."xyz"].filter((axis) => !hiddenAxes.value.includes(axis));
  return JSON.stringify(
    rows
      .slice(0, MOST_CHANNELS)
      .flatMap(({ name, kind }) => (kind === "value" ? name : axes.map((one) => `${name}.${one}`))),
  );
});

/** Shows a row's curves, and makes its part what the clean-up tools act on. */
export function activate(name: string, adding: boolean): void {
  const others = adding ? active.value.filter((one) => one !== name) : [];
  const names = adding && active.value.includes(name) ? others : [...others, name];
  const rows = allRows.value.filter((one) => names.includes(one.name) && one.name !== "values");
  const cleaned = ({ name, kind, joint }: Row) =>
    kind === "position" ? partOf(latest.rig, joint ?? 0) : kind === "part" ? name : `#${joint}`;
  batch(() => {
    clicked.value = names;
    parts.value = [...new Set(rows.filter(({ kind }) => kind !== "value").map(cleaned))];
    if (sheetView.value === "curves") selectNone();
  });
}

export const secondsOf = (frame: number): number =>
  subject.value && sheet.value ? shotTime(subject.value, frame / sheet.value.fps) : 0;
export const frameAt = (seconds: number): number =>
  subject.value && sheet.value ? sourceTime(subject.value, seconds) * sheet.value.fps : 0;
export const xOf = (frame: number): number => scale.value.x(secondsOf(frame));

const handleFrames = (chosen = selection.value) => JSON.stringify(framesIn(chosen));

/** Fetches the present view's rows or curves, between these seconds of the strip's source. */
export async function fetchSheet(start?: number, end?: number, points = 2) {
  const [view, curvesOf, dragged] = [sheetView.value, curveNames.value, carried.value];
  const rows = JSON.stringify(listed.value.map(({ name }) => name));
  const { result, error } = await connection.ask("keyframe_recorder/curves/read", {
    ...{ strip: `${subject.value?.id}`, start, end, points },
    ...(view === "curves" ? { curves: curvesOf, handles: handleFrames(dragged) } : { rows }),
  });
  problem.value = error ?? "";
  return result ? { ...(JSON.parse(result) as Sheet), view, curvesOf, dragged } : undefined;
}

const refresh = newestOnly(async () => {
  const [strip, shown] = [subject.value, scale.value];
  if (!strip || !sheetView.value) return;
  // Fetch a margin too, so that a pan has something to show until the next answer.
  const [start, end] = [-0.1, 1.1].map((at) =>
    sourceTime(strip, shown.secondsAt(at * shown.width)),
  );
  const answer = await fetchSheet(
    start,
    end,
    Math.max(Math.round(shown.width / PIXELS_A_POINT), 2),
  );
  // Curves that this strip lacks are refused, so forget the sheet and start again with none.
  if (answer || sheet.value)
    read.value = answer ?? (curveNames.value === "[]" ? read.value : undefined);
});

const wanted = computed(() => {
  const { first, zoom, width } = scale.value;
  const names =
    sheetView.value === "curves"
      ? curveNames.value + handleFrames()
      : listed.value.map((one) => one.name);
  const state = sheetView.value && [actor.value, latest.shot?.loading, online.value];
  return JSON.stringify(state && [state, subject.value?.id, first, zoom, width, names]);
});
wanted.subscribe(refresh);

computed(() => `${sheetView.value} ${subject.value?.id} ${actor.value?.rig}`).subscribe(selectNone);
computed(() => actor.value?.rig).subscribe(() => (clicked.value = []));
jointsText.subscribe((joints) => {
  if (joints) clicked.value = [];
});
effect(() => {
  const wanted = ofSelectedJoints.value.map(({ parent }) => parent);
  if (wanted.length) opened.value = [...new Set([...opened.peek(), ...wanted])];
});
shareKeySelection(
  computed(() => (subject.value?.id === keysStrip.value?.id ? framesIn(selection.value) : [])),
  selectNone,
);
