import { showDevices } from "../devices/panel";
import {
  actor,
  bending,
  call,
  chooseTool,
  editShot,
  freePlace,
  latest,
  recording,
  showing,
  tool,
  undoOrRedo,
} from "../editor";
import { addCamera } from "../inspector/actor";
import { askToExport } from "../inspector/export";
import { editingRoles, editRoles, hasRoles } from "../roles/switch";
import { askForVideo } from "../video/dialog";
import { Button, type Item, MenuButton, Segments } from "./controls";
import { chooseFiles } from "./files";
import { showShortcuts } from "./help";

const OPEN: Item[] = [
  ["Open character…", () => chooseFiles("character")],
  ["Mannequin", () => call("ik_solver/use_mannequin")],
  ["Open clip…", () => chooseFiles("clip")],
  ["Open mesh…", () => chooseFiles("mesh")],
];

export function Header() {
  const add: Item[] = [
    ["Mannequin", () => editShot("shot/add_actor", freePlace())],
    ["Character…", () => chooseFiles("actor")],
    ["Prop or set…", () => chooseFiles("prop")],
    ["Camera at this view", addCamera],
    [`Clip as a strip of ${actor.value?.name ?? "the actor"}…`, () => chooseFiles("strip")],
    ["Audio…", () => chooseFiles("audio")],
  ];
  return (
    <>
      <h1>
        <img src="/static/icon.svg" alt="" />
        <span>Hand Puppet</span>
      </h1>
      <Segments
        bare
        label="Tool"
        value={tool.value}
        set={(mode) => Promise.all([editRoles(false), chooseTool(mode)])}
        options={[
          ["perform", "Perform", "Move the selected actor live, and record it"],
          ["pose", "Pose", "Pose the selected actor, and set keys"],
          ["deform", "Bend", "Bend a mesh that has no rig"],
        ]}
      />
      <MenuButton items={OPEN}>Open</MenuButton>
      <MenuButton items={bending.value ? add.slice(-1) : add}>Add</MenuButton>
      <Button act={showDevices}>Devices</Button>
      <span id="character-name">{bending.value ? "" : latest.rig?.name}</span>
      {hasRoles.value && !bending.value && (
        <Button
          title="Check and correct which joint is which part of the body"
          on={editingRoles.value}
          disabled={recording.value}
          act={() => editRoles(!editingRoles.value)}
        >
          Roles
        </Button>
      )}
      <History />
      <Button icon="video" label="Save a video" act={askForVideo} />
      {showing.value === "shot" && (
        <Button class="primary" act={askToExport}>
          Export…
        </Button>
      )}
      <Button icon="help" label="Shortcuts" title="Shortcuts (?)" act={showShortcuts} />
    </>
  );
}

function History() {
  const { undo = "", redo = "" } = latest.project ?? {};
  return (
    <div id="history" class="group">
      <Button
        icon="undo"
        class="repeats"
        label="Undo"
        title={`Undo: ${undo}`}
        disabled={!undo || recording.value}
        act={() => undoOrRedo("undo")}
      >
        <span>{undo || "Undo"}</span>
      </Button>
      <Button
        icon="redo"
        class="repeats"
        label="Redo"
        title={`Redo: ${redo}`}
        disabled={!redo || recording.value}
        act={() => undoOrRedo("redo")}
      />
    </div>
  );
}
