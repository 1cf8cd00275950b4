// The outliner: the shot's actors and audio, and the project's takes. A row never changes its size.
import { effect, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { track } from "../audio/soundtrack";
import {
  actor,
  actors,
  bending,
  clipOpen,
  edit,
  editShot,
  inspected,
  isInspected,
  latest,
  openShot,
  recording,
  select,
  shot,
  showing,
  shownTake,
} from "../editor";
import type { Take } from "../generated";
import { running } from "../timeline/playhead";
import { Button, type Item, MenuButton, stepThrough } from "../ui/controls";
import { timecode } from "../ui/words";
import { toggleTake, trimOf } from "./take";

// Once shown, the shot's rows stay, or the takes would jump at each Play.
const needed = signal(false);
effect(() => {
  if (showing.value === "shot" || actors.value.length > 1 || (latest.shot?.shots.length ?? 0) > 1)
    needed.value = true;
});

export function Outliner() {
  const takes = bending.value ? [] : (latest.project?.takes ?? []);
  const hasShot = needed.value && !bending.value;
  const hasTakes = takes.length > 0 || !(hasShot || bending.value || clipOpen.value);
  return (
    <fieldset
      id="outliner"
      class="panel"
      aria-label="Outliner"
      hidden={!(hasShot || hasTakes || track.value.name)}
      disabled={recording.value}
      onKeyDown={stepThrough}
    >
      {hasShot && <ShotRow />}
      <div class="entries">
        {hasShot &&
          actors.value.map((one) => (
            <Button
              key={one.id}
              icon={one.kind}
              class="entry"
              on={one === actor.value}
              act={() => select(one)}
            >
              <span>{one.name}</span>
            </Button>
          ))}
        {track.value.name && (
          <Button
            icon="audio"
            class="entry"
            on={isInspected("audio")}
            act={() => (inspected.value = { kind: "audio" })}
          >
            <span>{track.value.name}</span>
          </Button>
        )}
      </div>
      {hasTakes && <h2>Takes</h2>}
      {hasTakes && !takes.length && (
        <small>
          Press <kbd>R</kbd> to record a take.
        </small>
      )}
      <ol id="takes" class="entries">
        {takes.toReversed().map((take) => (
          <TakeRow key={take.id} take={take} newest={take === takes.at(-1)} />
        ))}
      </ol>
    </fieldset>
  );
}

function ShotRow() {
  const shots = latest.shot?.shots ?? [];
  const items: Item[] = [
    ...shots.map(({ id, name }): Item => [name, () => editShot("shot/switch", { shot: `${id}` })]),
    ["Duplicate this shot", () => edit("shot/duplicate")],
    ["New shot", () => edit("shot/new")],
  ];
  const open = async () => {
    if (await openShot()) inspected.value = { kind: "shot" };
  };
  return (
    <div class="group">
      <Button
        icon="shot"
        class="entry"
        title="Open the shot, and show its settings"
        on={isInspected("shot")}
        act={open}
      >
        <b>{shot.value?.name}</b>
      </Button>
      <MenuButton icon="more" label="Shots" items={items} />
    </div>
  );
}

function TakeRow({ take, newest }: { take: Take; newest: boolean }) {
  const [row, chosen, [first, last]] = [
    useRef<HTMLLIElement>(null),
    isInspected("take", take.id),
    trimOf(take),
  ];
  const playing = shownTake.value?.id === take.id && running.value;
  const notes = [
    take.state === "recovered" && "recovered",
    take.trim && "trimmed",
    timecode(last - first),
  ];
  // Scroll only to a new take, since a row that is being clicked must keep still.
  useEffect(() => void (newest && row.current?.scrollIntoView({ block: "nearest" })), []);
  return (
    <li ref={row} class="group">
      <Button
        icon={playing ? "pause" : "play"}
        label={`${playing ? "Pause" : "Play"} ${take.name}`}
        on={shownTake.value?.id === take.id}
        act={() => toggleTake(take)}
      />
      <Button
        class="entry"
        on={chosen}
        act={() => (inspected.value = { kind: "take", id: take.id })}
      >
        <span>{take.name}</span>
        <small>{notes.filter(Boolean).join(" · ")}</small>
      </Button>
    </li>
  );
}
