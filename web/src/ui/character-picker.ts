import type { Connection } from "../connection";
import { byId } from "./dom";
import { toast } from "./toast";

type Named = [path: string, file: File];

/** Opening a character: by the button, or by dropping its files or its folder on the page. */
export function bindCharacterPicker(connection: Connection): void {
  const input = byId<HTMLInputElement>("files");
  const veil = byId("drop");
  byId("open").onclick = () => input.click();
  byId("mannequin").onclick = () => connection.send({ type: "mannequin" });
  input.onchange = () => {
    upload(
      connection,
      [...(input.files ?? [])].map((file) => [file.name, file]),
    );
    input.value = "";
  };
  window.ondragover = (event) => {
    event.preventDefault();
    veil.hidden = false;
  };
  window.ondragleave = () => Object.assign(veil, { hidden: true });
  window.ondrop = async (event) => {
    event.preventDefault();
    veil.hidden = true;
    const found = await Promise.all([...(event.dataTransfer?.items ?? [])].map(filesOfItem));
    upload(connection, found.flat());
  };
  connection.on("rig", (rig) => {
    byId("character-name").textContent = rig.name;
    byId("mannequin").hidden = rig.mesh.path === "mannequin";
  });
}

async function upload(connection: Connection, files: Named[]): Promise<void> {
  if (!files.length) return;
  const body = new FormData();
  for (const [path, file] of files) body.append("file", file, encodeURIComponent(path));
  toast("Opening…");
  try {
    toast(await (await fetch(connection.route("/character"), { method: "POST", body })).text());
  } catch {
    toast("The files could not be sent. Is the graph still running?");
  }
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
