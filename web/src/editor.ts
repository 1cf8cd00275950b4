// The editor's state as signals, and the functions that call its commands.
import { computed, effect, signal } from "@preact/signals";
import { Connection } from "./connection";
import type { Actor, Services, Shot, Strip, Take } from "./generated";
import type { CommandOf } from "./protocol";
import { refuseHere } from "./ui/toast";

export type Command = CommandOf<"keyframe_recorder">;
export type Arguments<C extends Command> = Services[`keyframe_recorder/${C}`];
type Settings = Arguments<"set_parameters_atomically">;

export const connection = new Connection(new URLSearchParams(location.search).get("puppet") ?? "");
export const { latest, online } = connection;

/** Calls a service, and gives whether it succeeded. An error is shown beside the control in use. */
export const call = <S extends keyof Services>(service: S, given?: Services[S]) =>
  connection.call(service, given, refuseHere());

/** Calls one of the editor's commands. */
export const edit = <C extends Command>(command: C, given?: Arguments<C>) =>
  call(`keyframe_recorder/${command}`, given);

/** Sets some of the editor's parameters. */
export const set = (settings: Settings) => edit("set_parameters_atomically", settings);

/** Wraps `act` so that it never overlaps itself. Calls made while it runs cause one more run. */
export function newestOnly(act: () => Promise<unknown>): () => Promise<void> {
  let [running, again]: [Promise<void> | undefined, boolean] = [undefined, false];
  const run = async () => {
    try {
      while (again) {
        await undefined; // so that a calling effect does not subscribe to what `act` reads
        again = false;
        await act();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    again = true;
    running ??= run();
    return running;
  };
}

type Draggable = {
  [C in Command]: "preview" extends keyof Arguments<C> ? C : never;
}[Command];

/** Makes a drag one step of undo: `preview` any number of times, then `commit` or `discard`. */
export function transaction<C extends Draggable>(command: C, subject: Arguments<C>) {
  let next: [values: Arguments<C>, sending?: () => unknown] | undefined;
  const send = newestOnly(async () => {
    if (!next) return;
    const [values, sending] = next;
    next = undefined;
    sending?.();
    // If a preview is refused, the last accepted one stays on show.
    await connection.ask(`keyframe_recorder/${command}`, { ...subject, ...values, preview: true });
  });
  const after = async (act: () => Promise<boolean>) => {
    next = undefined;
    await send();
    return act();
  };
  const discard = () => edit("shot/discard");
  return {
    /** Only the newest preview is sent, once the one before has been answered. */
    preview(values: Arguments<C>, sending?: () => unknown) {
      next = [values, sending];
      return send();
    },
    /** Gives whether the edit succeeded. If it did not, the preview is discarded. */
    commit: (values: Arguments<C>) =>
      after(async () => {
        const done = await edit(command, { ...subject, ...values });
        if (!done) await discard();
        return done;
      }),
    discard: () => after(discard),
  };
}

export const tool = computed(() => latest.timeline?.mode ?? "perform");
export const showing = computed(() => latest.transport?.showing ?? "live");
export const transportState = computed(() => (online.value && latest.transport?.state) || "idle");
export const recording = computed(() => /counting|recording/.test(transportState.value));
export const shot = computed<Shot | undefined>(() => latest.shot?.shot);
export const actors = computed<Actor[]>(() => shot.value?.actors ?? []);
export const actorOf = (id?: number | null) => actors.value.find((one) => one.id === id);
export const actor = computed(() => actorOf(latest.shot?.selected));
export const stripOf = (id?: number | null): Strip | undefined =>
  actors.value
    .flatMap(({ tracks }) => tracks.flatMap((one) => one.strips))
    .find((one) => one.id === id);
export const strip = computed(() => stripOf(latest.shot?.strip));
export const takeOf = (id?: number | null): Take | undefined =>
  latest.project?.takes.find((one) => one.id === id);
const shownTakeId = computed(() => latest.transport?.take);
export const shownTake = computed(() =>
  showing.value === "take" ? takeOf(shownTakeId.value) : undefined,
);
export const clipOpen = computed(() => (latest.clip?.state ?? "closed") !== "closed");
export const bending = computed(() => tool.value === "deform" && showing.value === "live");
/** Whether dragging on the stage poses a character. */
export const posing = computed(
  () => tool.value === "pose" && !shownTake.value && !clipOpen.value && !isObject(actor.value),
);
/** Whether an actor is a prop or a camera. */
export const isObject = (one?: Actor): boolean => one !== undefined && one.kind !== "character";

export interface Inspected {
  kind: "shot" | "actor" | "strip" | "track" | "constraint" | "take" | "audio";
  id?: number;
}

/** What the inspector shows. It follows the editor's selection of an actor or a strip. */
export const inspected = signal<Inspected | undefined>(undefined);
export const isInspected = (kind: Inspected["kind"], id?: number): boolean =>
  inspected.value?.kind === kind && inspected.value.id === id;

/** Shows the shot on the stage, unless it is there already. */
export const openShot = async () => showing.value === "shot" || edit("shot/open");

/** Calls one of the editor's commands, and then shows the shot. */
export const editShot: typeof edit = async (command, given) =>
  (await edit(command, given)) && openShot();

/** A placement for one more character, in a row with the others. */
export const freePlace = () => ({
  y:
    1.2 +
    Math.max(
      ...actors.value.map(({ kind, placement }) =>
        kind === "character" ? placement.y : -Infinity,
      ),
    ),
});

export async function select(one: Actor, chosen?: Strip): Promise<void> {
  if (!(await editShot("shot/select", { actor: `${one.id}`, strip: `${chosen?.id ?? ""}` })))
    return;
  inspected.value = chosen ? { kind: "strip", id: chosen.id } : { kind: "actor", id: one.id };
}

const newestTake = computed(() => latest.project?.takes.at(-1)?.id);
const [selectedActor, selectedStrip] = [
  computed(() => actor.value?.id),
  computed(() => strip.value?.id),
];
computed(() => shownTake.value?.id).subscribe((id) => {
  if (id !== undefined) inspected.value = { kind: "take", id };
});
effect(() => {
  const id = newestTake.value;
  if (id !== undefined && showing.peek() !== "shot") inspected.value = { kind: "take", id };
});
effect(() => {
  const [id, chosen] = [selectedActor.value, selectedStrip.value];
  if (showing.value !== "shot") return;
  inspected.value = chosen === undefined ? { kind: "actor", id } : { kind: "strip", id: chosen };
});

/** Calls `tell` with a description of each undo or redo, from any tab, device or script. */
export function onUndoOrRedo(tell: (text: string) => void): void {
  let known = latest.project?.stepped[0];
  connection.on("project", ({ stepped: [count, text] }) => {
    if (known !== undefined && count > known) tell(text);
    known = count;
  });
}

/** Undoes or redoes. In Bend, a held handle is let go first, so that its move is what is undone. */
export function undoOrRedo(way: "undo" | "redo"): Promise<boolean> {
  if (bending.value) connection.ask("mesh_deformer/release");
  return edit(way);
}

/** Starts or stops recording. It first waits for any strip that is still loading. */
export async function toggleRecording(): Promise<boolean> {
  if (recording.value) return edit("stop");
  await until(() => showing.value !== "shot" || !latest.transport?.loading || !online.value);
  return edit("record");
}

/** Switches to a tool, and closes whatever would hide it, such as a take or a clip. */
export async function chooseTool(mode: NonNullable<Settings["mode"]>): Promise<void> {
  const inTheWay = showing.value === "take" || clipOpen.value;
  if (inTheWay || (mode === "deform" && showing.value === "shot")) await edit("stop");
  await set({ mode });
}

/** Waits until `found`, which reads signals, gives a value. It fails if the graph stops. */
export function until<T>(found: () => T | false | undefined, cancel?: AbortSignal): Promise<T> {
  let stop = () => {};
  return new Promise<T>((resolve, reject) => {
    cancel?.throwIfAborted();
    cancel?.addEventListener("abort", () => reject(cancel.reason));
    stop = effect(() => {
      const value = found();
      if (value) resolve(value);
      else if (!online.value) reject(new Error("The graph has stopped"));
    });
  }).finally(() => stop());
}
