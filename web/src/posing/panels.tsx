import { computed, type Signal, useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { edit, latest, set, transaction } from "../editor";
import { CleaningPanel } from "../inspector/cleaning";
import { rates } from "../inspector/shot";
import { subject } from "../timeline/range";
import {
  Button,
  Buttons,
  Choice,
  Hint,
  NumberField,
  Panel,
  Row,
  Slider,
  Toggle,
} from "../ui/controls";
import type { Option } from "../ui/menu";
import { Saved } from "../ui/status";
import type { Figure } from "./figure";
import type { Parts } from "./parts";
import {
  allPinned,
  cancelFingers,
  FINGER_DELAY,
  keyFingers,
  keyingFingers,
  named,
  selected,
  selectParts,
  togglePin,
} from "./state";

/** The selected parts, and what can be done to them. */
export function PartPanel({
  figure,
  parts: { value: parts },
}: {
  figure: Figure;
  parts: Signal<Parts | undefined>;
}) {
  const [chosen, main] = [selected.value, (joint: number) => Number(parts?.isMain(joint))];
  const joints = [...(parts?.all ?? [])].sort((a, b) => main(b) - main(a));
  const options: Option<number>[] = [
    [-1, "None selected"],
    ...(chosen.length > 1 ? [[-2, `${chosen.length} parts`, true] as Option<number>] : []),
    ...joints.map((joint): Option<number> => [joint, parts?.name(joint) ?? ""]),
  ];
  const disabled = !chosen.length;
  return (
    <Panel title="Part">
      <div class="group fill">
        <Choice
          bare
          label="Selected part"
          options={options}
          value={chosen.length > 1 ? -2 : (chosen[0] ?? -1)}
          set={(joint) => selectParts(joint < 0 ? [] : [joint])}
        />
        <Toggle
          of={figure}
          name="smallParts"
          title="Pick fingers, toes, tails and other small parts one by one"
        >
          Fingers
        </Toggle>
      </div>
      <Buttons>
        <Button
          title="Keep the part still while others move (P)"
          disabled={disabled}
          on={allPinned.value}
          act={togglePin}
        >
          Pin
        </Button>
        <Button
          title="Swap the part's pose with that of the other side"
          disabled={disabled}
          act={() => edit("timeline/mirror", { parts: named(chosen) })}
        >
          Mirror
        </Button>
        <Button
          title="Return the part to the rest pose (Alt+R)"
          disabled={disabled}
          act={() => edit("timeline/reset")}
        >
          Reset
        </Button>
      </Buttons>
      {keyingFingers.value ? (
        <FingerCountdown />
      ) : (
        <Buttons>
          <Button title="Copy a tracked hand's shape (H)" act={keyFingers}>
            Key fingers from my hand
          </Button>
        </Buttons>
      )}
    </Panel>
  );
}

const handInView = computed(() => Boolean(latest.hands?.length));

/** The countdown to keying fingers. Like the graph's, it restarts whenever no hand is in view. */
const FingerCountdown = () => (
  <>
    <Hint>{handInView.value ? "Hold the shape…" : "Show a hand to the sensor."}</Hint>
    {handInView.value && <i class="countdown" style={`animation-duration: ${FINGER_DELAY}s`} />}
    <Buttons>
      <Button title="Key the fingers without waiting (H)" act={keyFingers}>
        Key now
      </Button>
      <Button title="Stop the countdown (Esc)" act={cancelFingers}>
        Cancel
      </Button>
    </Buttons>
  </>
);

/** The whole pose, and how it is keyed. */
export function PosePanel() {
  const { copied, floor_lock, key_selected, whole_body } = latest.timeline ?? {};
  const parts = named(selected.value);
  const onto = parts.length ? "Paste onto the selected parts" : "Paste the whole pose";
  const tween = useMemo(() => transaction("timeline/tween", {}), []);
  return (
    <Panel title="Pose">
      <Buttons>
        <Button title="Copy the pose (Ctrl+C)" act={() => edit("timeline/copy")}>
          Copy
        </Button>
        <Button
          title={`${onto} (Ctrl+V)`}
          disabled={!copied}
          act={() => edit("timeline/paste", { parts })}
        >
          Paste
        </Button>
        <Button
          title={`${onto}, with left and right swapped (Shift+Ctrl+V)`}
          disabled={!copied}
          act={() => edit("timeline/paste", { parts, flipped: true })}
        >
          Paste flipped
        </Button>
      </Buttons>
      <Buttons>
        <Button title="Swap the pose's left and right (Ctrl+M)" act={() => edit("timeline/mirror")}>
          Mirror pose
        </Button>
        <Button act={async () => (await selectParts([])) && edit("timeline/reset")}>
          Rest pose
        </Button>
      </Buttons>
      <Buttons>
        <Button
          title="The spine and the hips follow a dragged hand"
          on={whole_body}
          act={() => set({ whole_body: !whole_body })}
        >
          Whole body
        </Button>
        <Button
          title="What touches the floor stays where it is"
          on={floor_lock}
          act={() => set({ floor_lock: !floor_lock })}
        >
          Floor lock
        </Button>
      </Buttons>
      <Buttons>
        <Button
          title="Key only the selected parts, and what a grab changes"
          on={key_selected}
          act={() => set({ key_selected: !key_selected })}
        >
          Key selected only
        </Button>
      </Buttons>
      <Slider
        label="Tween"
        title="Pull the selected parts, or the whole pose, towards the key before or after"
        range={[-1, 1, 0.05]}
        words={(one) => `${Math.round(100 * one)}%`}
        value={0}
        preview={(amount) => tween.preview({ parts, amount })}
        set={(amount) => tween.commit({ parts, amount })}
      />
    </Panel>
  );
}

/** The length and frame rate of the strip of keys, and which character they were posed on. */
export function KeysPanel() {
  const [{ fps = 24, length = 0, rig } = {}, stretch] = [latest.timeline, useSignal(false)];
  const others = latest.project?.posed.filter((one) => one.rig !== rig) ?? [];
  const lender = others.find(({ shown }) => shown);
  const kept = others.map(({ character, keys }) => `${character} (${keys})`).join(", ");
  const clear = (
    <Button title="Remove every key. It can be undone" act={() => edit("timeline/clear")}>
      Clear
    </Button>
  );
  return (
    <>
      <Panel title="Keys" aside={clear}>
        <Row label="Length">
          <div class="group naming">
            <NumberField
              bare
              label="Length in seconds"
              unit="s"
              value={length / fps}
              set={(seconds) => edit("timeline/length", { seconds, stretch: stretch.value })}
            />
            <Button
              title="A new length moves the keys in proportion"
              on={stretch.value}
              act={() => (stretch.value = !stretch.value)}
            >
              Stretch
            </Button>
          </div>
        </Row>
        <Choice
          label="Frame rate"
          options={rates(fps)}
          value={fps}
          set={(fps) => edit("timeline/rate", { fps })}
        />
        <small class="hint" id="whose-keys">
          {lender
            ? `These keys were posed on ${lender.character}. An edit gives this character its own copy.`
            : kept && `The project also keeps keys for ${kept}.`}
        </small>
        <Saved />
      </Panel>
      {subject.value && <CleaningPanel strip={subject.value} />}
    </>
  );
}
