// The panel for the lead's face. Its sliders set the live face, or key it while the shot plays.
import { computed, signal, useSignal } from "@preact/signals";
import { listen, listening, microphoneProblem, stopListening } from "../audio/microphone";
import { track } from "../audio/soundtrack";
import { call, connection, edit, editShot, latest, showing } from "../editor";
import type { Services } from "../generated";
import { FINGERS, SIDES } from "../protocol";
import { character, stage } from "../studio";
import { Button, Buttons, Choice, Hint, Note, Slider } from "../ui/controls";
import { numbers, type Option } from "../ui/menu";
import { addShortcuts, isForPage } from "../ui/shortcuts";
import { capitalised } from "../ui/words";

type Settings = Services["face_controller/set_parameters_atomically"];
type Finger = NonNullable<Services["face_controller/tie"]["finger"]>;

const EMOTIONS = ["happy", "angry", "sad", "relaxed", "surprised"];
const EYES = ["blink", "blinkLeft", "blinkRight", "gazeYaw", "gazePitch"];
const MOUTH = ["aa", "ih", "ou", "ee", "oh", "pp", "ff", "th", "dd", "kk", "ch", "ss", "nn", "rr"];
const TITLES: Record<string, string> = {
  ...{ blink: "Blink", blinkLeft: "Left lid", blinkRight: "Right lid" },
  ...{ gazeYaw: "Look left", gazePitch: "Look down" },
};
const WIDEST_GAZE = 0.6;
const GAZES: Option<Settings["gaze"]>[] = [
  ["none", "Nothing"],
  ["camera", "The camera"],
  ["left hand", "Its left hand"],
  ["right hand", "Its right hand"],
];

export const faceOpen = signal(false);
const face = computed(() => latest.rig?.mesh.face ?? undefined);
const has = (channel: string) => Object.hasOwn(face.value?.links ?? {}, channel);
const titleOf = (name: string) =>
  Object.hasOwn(TITLES, name) ? TITLES[name] : EMOTIONS.includes(name) ? capitalised(name) : name;

/** The face's channels by group: the standard ones that it has, and then its own morph targets. */
const groups = computed((): [string, string[]][] => {
  const standard = [...EMOTIONS, ...EYES, ...MOUTH];
  const own = Object.entries(face.value?.shapes ?? {}).flatMap(([name, { morphs }]) =>
    morphs && !standard.includes(name) ? name : [],
  );
  const all: [string, string[]][] = [
    ["Expressions", EMOTIONS.filter(has)],
    ["Eyes", EYES.filter(has)],
    ["Mouth", MOUTH.filter(has)],
    ["Morph targets", own],
  ];
  return all.filter(([, channels]) => channels.length);
});
const channels = computed(() => groups.value.flatMap(([, names]) => names));

const isLive = computed(
  () =>
    showing.value === "live" ||
    !!latest.transport?.layering?.armed.some((part) => part === "face" || part === "body"),
);
const isKeyed = computed(() => showing.value === "shot" && !isLive.value);
// As text, so that the sliders are not drawn again for each pose.
const played = computed(() => JSON.stringify((!isLive.value && latest.pose?.face) || {}));

const setFace = (settings: Settings) => call("face_controller/set_parameters_atomically", settings);
const trigger = (channel: string) => call("face_controller/trigger", { channel });

addShortcuts("Face", () => channels.value.length > 0, [
  [["Alt+1…9"], "Switch an expression on or off"],
]);
// Go by the key's position, since Alt changes what it types.
addEventListener("keydown", (event) => {
  const channel = latest.face?.keys[Number(event.code.match(/^Digit([1-9])$/)?.[1]) - 1];
  if (!channel || !event.altKey || event.ctrlKey || event.metaKey || !isForPage(event)) return;
  event.preventDefault();
  if (!event.repeat) trigger(channel);
});

export const syncLips = () => editShot("shot/lip_sync");

export function FacePanel() {
  const open = faceOpen.value;
  return (
    <section id="face" class="panel" aria-label="Face">
      <Button class="disclosure" on={open} act={() => (faceOpen.value = !open)}>
        Face
      </Button>
      {open && (channels.value.length ? <Controls /> : <NoFace />)}
    </section>
  );
}

const NoFace = () => (
  <Note>
    {latest.rig?.name} has no morph targets, eye bones or jaw, so these controls are off. A camera
    still turns its head.
  </Note>
);

function Controls() {
  const isClose = useSignal(false);
  const closeUp = () => {
    isClose.value = !isClose.value;
    if (isClose.value) stage.closeUp(...character.portrait());
    else stage.lookFrom(stage.azimuth);
  };
  const noMouth = has("aa") ? undefined : `${latest.rig?.name} has no mouth to move`;
  const noAudio = track.value.name ? undefined : "Open an audio file first";
  return (
    <>
      <Buttons>
        <Button on={isClose.value} act={closeUp}>
          Close up
        </Button>
        <Button
          title={noMouth ?? "Move the mouth with your voice. No sound is kept"}
          disabled={!!noMouth && !listening.value}
          on={listening.value}
          act={() => (listening.value ? stopListening() : listen())}
        >
          Microphone
        </Button>
        <Button
          title={noMouth ?? noAudio ?? "Key the mouth from the shot's audio"}
          disabled={!!(noMouth ?? noAudio)}
          act={syncLips}
        >
          Lip sync
        </Button>
      </Buttons>
      <Note>{microphoneProblem.value}</Note>
      {isLive.value && <LiveControls />}
      {isKeyed.value && <Hint>A slider makes a key at the playhead. Arm Face to perform it.</Hint>}
      {isLive.value || isKeyed.value ? (
        groups.value.map(([title, names], at) => (
          <Group key={title} title={title} names={names} first={!at} />
        ))
      ) : (
        <Hint>A take or a clip plays as it is. Put it in the shot to key its face.</Hint>
      )}
      {isLive.value && <Bindings />}
    </>
  );
}

function LiveControls() {
  const { expression, keys = [], blinks, gaze, held = {} } = latest.face ?? {};
  return (
    <>
      <div class="triggers">
        {keys.map(
          (name, at) =>
            has(name) && (
              <Button
                key={name}
                title={`Alt+${at + 1}`}
                on={name === expression}
                act={() => trigger(name)}
              >
                {titleOf(name)}
              </Button>
            ),
        )}
      </div>
      <Choice
        label="Looks at"
        options={GAZES}
        value={gaze as Settings["gaze"]}
        set={(gaze) => setFace({ gaze })}
      />
      <Buttons>
        <Button
          title={
            has("blink")
              ? "Blink automatically, unless a tracker moves the eyelids"
              : "This character has no eyelids to move"
          }
          disabled={!has("blink")}
          on={blinks && has("blink")}
          act={() => setFace({ blinks: !blinks })}
        >
          Blinks
        </Button>
        <Button
          disabled={!expression && !Object.keys(held).length}
          act={() => call("face_controller/relax")}
        >
          Back to rest
        </Button>
      </Buttons>
    </>
  );
}

function Group({ title, names, first }: { title: string; names: string[]; first: boolean }) {
  const open = useSignal(first);
  return (
    <details open={open.value} onToggle={({ currentTarget }) => (open.value = currentTarget.open)}>
      <summary>{title}</summary>
      {open.value && <Sliders names={names} />}
    </details>
  );
}

function Sliders({ names }: { names: string[] }) {
  const shown = new Map<string, number>(
    Object.entries(isLive.value ? (latest.face?.held ?? {}) : JSON.parse(played.value)),
  );
  const actor = `${latest.shot?.lead ?? ""}`;
  const hold = (values: string) => call("face_controller/hold", { values });
  const preview = (values: string) =>
    isLive.value
      ? hold(values)
      : connection.ask("keyframe_recorder/shot/key_face", { actor, values, preview: true });
  const set = async (values: string) =>
    isLive.value
      ? hold(values)
      : (await edit("shot/key_face", { actor, values })) || edit("shot/discard");
  return (
    <>
      {names.map((name) => (
        <Slider
          key={name}
          label={titleOf(name)}
          title={name}
          range={/^gaze(Yaw|Pitch)$/.test(name) ? [-WIDEST_GAZE, WIDEST_GAZE, 0.02] : [0, 1, 0.01]}
          value={shown.get(name) ?? 0}
          preview={(value) => preview(`${name}=${value}`)}
          set={(value) => set(`${name}=${value}`)}
        />
      ))}
    </>
  );
}

function Bindings() {
  const open = useSignal(false);
  const { keys = [], ties = {}, blend_time = 0 } = latest.face ?? {};
  const options: Option[] = [
    ["", "Nothing"],
    ...channels.value.map((n): Option => [n, titleOf(n)]),
  ];
  const fingers = SIDES.flatMap((side) => FINGERS.map((one) => `${side} ${one}` as Finger));
  return (
    <details onToggle={({ currentTarget }) => (open.value = currentTarget.open)}>
      <summary>Fingers and keys</summary>
      {open.value && (
        <>
          {fingers.map((finger) => (
            <Choice
              key={finger}
              label={capitalised(finger)}
              title="The channel that bending this finger controls"
              options={options}
              value={ties[finger] ?? ""}
              set={(channel) => call("face_controller/tie", { finger, channel })}
            />
          ))}
          {[1, 2, 3, 4, 5, 6, 7, 8, 9].map((key) => (
            <Choice
              key={key}
              label={`Alt+${key}`}
              options={options}
              value={keys[key - 1] ?? ""}
              set={(channel) => call("face_controller/bind_key", { key, channel })}
            />
          ))}
          <Choice
            label="Blend"
            options={numbers([0, 0.1, 0.2, 0.5, 1, blend_time], " s")}
            value={blend_time}
            set={(blend_time) => setFace({ blend_time })}
          />
        </>
      )}
    </details>
  );
}
