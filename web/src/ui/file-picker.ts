import type { Connection } from "../connection";
import { ask } from "../shot/dialog";
import { isAudio, sendAudio } from "../shot/soundtrack";
import { button, byId, el, hint } from "./dom";
import { toast, withdraw } from "./toast";

const OPENING = "Opening…";
const SEVERAL_CHARACTERS = 409;

type Named = [path: string, file: File];

/** Opening a character, a clip or a mesh: by its button, or by dropping files or a folder on the page. */
export function bindFilePicker(connection: Connection, sending: (names: string[]) => void): void {
  const veil = byId("drop");
  const send = (route: string, files: Named[]) => {
    sending(files.map(([, { name }]) => name));
    upload(connection.route(route), files);
  };
  bindButton(send, "open", "files", "/character");
  bindButton(send, "open-clip", "clip-files", "/clip");
  bindButton(send, "open-mesh", "mesh-files", "/mesh");
  byId("mannequin").onclick = () => connection.call("ik_solver/use_mannequin");
  window.ondragover = (event) => {
    event.preventDefault();
    veil.hidden = false;
  };
  window.ondragleave = () => Object.assign(veil, { hidden: true });
  window.ondrop = async (event) => {
    event.preventDefault();
    veil.hidden = true;
    const found = await Promise.all([...(event.dataTransfer?.items ?? [])].map(filesOfItem));
    const files = found.flat();
    if (files.length === 1 && isAudio(files[0][1])) return sendAudio(connection, files[0][1]);
    // A GLB could be anything, but among meshes it is one.
    const isMesh =
      document.body.dataset.mode === "deform" && files.some(([name]) => /\.glb$/i.test(name));
    send(isMesh ? "/mesh" : "/drop", files);
  };
  connection.on("rig", (rig) => {
    byId("character-name").textContent = rig.name;
    byId("mannequin").hidden = rig.mesh.path === "mannequin";
  });
}

function bindButton(
  send: (route: string, files: Named[]) => void,
  opener: string,
  field: string,
  route: string,
): void {
  const input = byId<HTMLInputElement>(field);
  byId(opener).onclick = () => input.click();
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file): Named => [file.name, file]);
    send(route, files);
    input.value = "";
  };
}

async function upload(address: string, files: Named[]): Promise<void> {
  if (!files.length) return;
  const body = new FormData();
  for (const [path, file] of files) body.append("file", file, encodeURIComponent(path));
  toast(OPENING);
  try {
    const response = await fetch(address, { method: "POST", body });
    const isSeveral = response.status === SEVERAL_CHARACTERS;
    if (isSeveral)
      askWhich(await response.json(), (which) => upload(`${address}&character=${which}`, files));
    const refusal = isSeveral ? "" : await response.text();
    // The graph may have had its own say by now.
    if (refusal) toast(refusal);
    else withdraw(OPENING);
  } catch {
    toast("The files could not be sent. Is the graph still running?");
  }
}

/** `choose` is given its number, since names may repeat. */
function askWhich(names: string[], choose: (number: number) => void): void {
  const choices = names.map((name, at) =>
    button(name, () => {
      dialog.close();
      choose(at + 1);
    }),
  );
  const dialog = ask(
    "Which character?",
    hint("The file holds several."),
    el("div", "choices", ...choices),
  );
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
