// The inspector, which shows the settings of whatever is selected.
import { NamedClips } from "../clip/named";
import { ClipPanels } from "../clip/panels";
import {
  actor,
  actors,
  bending,
  clipOpen,
  edit,
  type Inspected,
  inspected,
  posing,
  recording,
  shot,
  showing,
  stripOf,
  takeOf,
} from "../editor";
import { KeysPanel } from "../posing/panels";
import { ActorPanel } from "./actor";
import { CleaningPanel } from "./cleaning";
import { ConstraintPanel } from "./constraints";
import { FacePanel, faceOpen } from "./face";
import { AudioPanel, ShotPanel } from "./shot";
import { StripPanel, TrackPanel } from "./strip";
import { TakePanel } from "./take";

function subject({ kind, id }: Partial<Inspected> = {}) {
  const [take, strip] = [takeOf(id), stripOf(id)];
  const track = actor.value?.tracks.find((one) => one.id === id);
  const constraint = actors.value.flatMap((one) => one.constraints).find((one) => one.id === id);
  if (kind === "audio") return <AudioPanel />;
  if (bending.value) return null;
  if (kind === "take" && take) return <TakePanel key={id} take={take} />;
  if (kind === "shot" && shot.value) return <ShotPanel shot={shot.value} />;
  if (showing.value !== "shot" || !actor.value) return null;
  if (kind === "track" && track) return <TrackPanel key={id} track={track} />;
  if (kind === "constraint" && constraint)
    return <ConstraintPanel key={id} constraint={constraint} />;
  if (posing.value)
    return (
      <>
        <KeysPanel />
        {actors.value.length > 1 && <ActorPanel key={actor.value.id} actor={actor.value} />}
      </>
    );
  if (kind === "strip" && strip)
    return (
      <>
        <StripPanel key={id} strip={strip} />
        {actor.value.kind === "character" && <CleaningPanel key={`cleaning ${id}`} strip={strip} />}
      </>
    );
  return <ActorPanel key={actor.value.id} actor={actor.value} />;
}

// Closed, the face panel scrolls with the inspector. Open, it is outside, so it works in a take.
const hasFace = () => !(bending.value || clipOpen.value);

export const Inspector = () => (
  <>
    <fieldset id="inspector" aria-label="Inspector" disabled={recording.value}>
      {clipOpen.value && inspected.value?.kind !== "audio" ? (
        <ClipPanels />
      ) : (
        subject(inspected.value)
      )}
      {showing.value === "shot" && actor.value?.kind === "character" && <NamedClips />}
      {hasFace() && !faceOpen.value && <FacePanel />}
    </fieldset>
    {hasFace() && faceOpen.value && <FacePanel />}
  </>
);

/** Deletes what is inspected, but never an actor: a key is too easily pressed by mistake. */
export function deleteInspected({ kind, id }: Partial<Inspected> = {}) {
  if (kind === "track") return edit("shot/delete_track", { track: `${id}` });
  if (kind === "constraint") return edit("shot/delete_constraint", { constraint: id });
  return kind === "strip" && edit("shot/delete_strip", { strip: `${id}` });
}
