// Opening files from a menu or by a drop. The page may not name a path, so it uploads them.
import { signal } from "@preact/signals";
import { isAudio, sendAudio } from "../audio/soundtrack";
import { actors, bending, connection, freePlace, openShot } from "../editor";
import { Button, Hint } from "./controls";
import { openDialog } from "./dialog";
import { byId } from "./dom";
import { toast, withdraw } from "./toast";
import { refusal } from "./words";

type Named = [path: string, file: File];
type Use = "drop" | "character" | "actor" | "prop" | "clip" | "strip" | "style" | "mesh" | "audio";

const OPENING = "Opening…";
const SEVERAL_CHARACTERS = 409;
const ZONES: [Use, string, string][] = [
  ["character", "Replace the character", "The same motion plays on the new one"],
  ["actor", "Add a character", "It stands beside the others in the shot"],
  ["prop", "Add a prop or a set", "A glTF, at its true size"],
  ["clip", "Open as a clip", "To reduce it to a few keys"],
  ["strip", "Add as a strip", "Motion for the selected actor"],
  ["style", "Walk like it", "The puppet copies the clip's style of walking"],
];

/** The names of the files that were sent last. */
export const sent = signal<string[]>([]);
/** The files that the walking style was learnt from, kept so that another clip can be chosen. */
export const styleFiles = signal<Named[]>([]);
export const learnClip = (name: string) => send("style", styleFiles.value, name);
const over = signal<Use | undefined>(undefined);

export function chooseFiles(use: Use): void {
  const input = byId<HTMLInputElement>("files");
  input.dataset.use = use;
  input.click();
}

export function listenForFiles(): void {
  const input = byId<HTMLInputElement>("files");
  const zoneOf = ({ target }: Event) =>
    ((target instanceof Element && target.closest<HTMLElement>("[data-use]")?.dataset.use) ||
      "drop") as Use;
  input.onchange = (event) => {
    send(
      zoneOf(event),
      [...(input.files ?? [])].map((file) => [file.name, file]),
    );
    input.value = "";
  };
  window.ondragover = (event) => {
    event.preventDefault();
    if (event.dataTransfer?.types.includes("Files")) over.value = zoneOf(event);
  };
  window.ondragleave = ({ relatedTarget }) => {
    if (!relatedTarget) over.value = undefined;
  };
  window.ondrop = async (event) => {
    event.preventDefault();
    const [use, items] = [zoneOf(event), [...(event.dataTransfer?.items ?? [])]];
    over.value = undefined;
    send(use, (await Promise.all(items.map(filesOfItem))).flat());
  };
}

export const DropZones = () => (
  <div id="drop" hidden={!over.value}>
    <p class={over.value === "drop" ? "lit" : ""}>
      Drop any file here to open it
      <small>A character, a prop, a clip or its contacts, a scheme, a mesh to bend, or audio</small>
    </p>
    {ZONES.map(([use, title, more]) => (
      <p key={use} data-use={use} class={over.value === use ? "lit" : ""}>
        {title}
        <small>{more}</small>
      </p>
    ))}
  </div>
);

async function send(use: Use, files: Named[], which = ""): Promise<void> {
  if (!files.length) return;
  const [[, first]] = files;
  if (use === "audio" || (files.length === 1 && isAudio(first))) return sendAudio(first);
  // In Bend, a dropped GLB is a mesh to bend, whatever else it could be.
  const isMesh = use === "drop" && bending.value && files.some(([name]) => /\.glb$/i.test(name));
  const body = new FormData();
  for (const [path, file] of files) body.append("file", file, encodeURIComponent(path));
  sent.value = files.map(([, { name }]) => name);
  const before = actors.value.length;
  toast(OPENING);
  try {
    const address = connection.route(isMesh ? "/mesh" : `/${use}`, {
      character: which,
      y: `${freePlace().y}`,
    });
    const response = await fetch(address, { method: "POST", body });
    if (use === "style" && response.ok) styleFiles.value = files;
    withdraw(OPENING); // unless a message from the graph has replaced it
    if (response.status === SEVERAL_CHARACTERS)
      askWhich(await response.json(), (number) => send(use, files, `${number}`));
    else if (!response.ok) toast(refusal(await response.text()));
    else if (/actor|prop|strip/.test(use) || actors.value.length > before) openShot();
  } catch {
    toast("The files could not be sent. Is the graph still running?");
  }
}

/** Asks which of a file's characters to use. `choose` gets its number, as names may repeat. */
function askWhich(names: string[], choose: (number: number) => void): void {
  openDialog("Which character?", ({ close }) => (
    <div class="choices">
      <Hint>The file holds several.</Hint>
      {names.map((name, at) => (
        <Button key={at} act={() => [close(), choose(at + 1)]}>
          {name}
        </Button>
      ))}
    </div>
  ));
}

async function filesOfItem(item: DataTransferItem): Promise<Named[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesUnder(entry);
  return file ? [[file.name, file]] : [];
}

async function filesUnder(entry: FileSystemEntry): Promise<Named[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done) => (entry as FileSystemFileEntry).file(done));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Named[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done) => reader.readEntries(done));
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}
