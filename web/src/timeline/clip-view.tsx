// The open clip: its keys over their curve, and a lane of contacts for each part.
import { computed, signal } from "@preact/signals";
import { clipResult } from "../clip/state";
import { edit, latest } from "../editor";
import { SIDES } from "../protocol";
import { Button, type Item, MenuButton } from "../ui/controls";
import { exportWith } from "../ui/jobs";
import { ACCENT, type Brush, Lane, Picture, SpanBar, SpanLane, scale } from "./lanes";
import { colourOf, titleOf } from "./parts";
import { playhead, running, seek, span } from "./playhead";
import { merged, type Span } from "./strip-times";

type Contacts = Record<string, Span[]>;

const GUIDES: Record<string, string> = {
  optimal: "Error",
  "mutual-information": "Information",
  "line-of-action": "Boldness",
};
const LIMBS = ["Foot", "Toes", "LowerLeg", "Hand", "LowerArm"];
const PARTS = [...SIDES.flatMap((side) => LIMBS.map((limb) => side + limb)), "hips", "head"];
const nameOf = (part: string) =>
  titleOf(part.replace("LowerLeg", "Knee").replace("LowerArm", "Elbow"));

const written = computed<string>(() => latest.clip?.settings.contacts || "{}");
const overrides = computed<Contacts>(() => JSON.parse(written.value));
const contacts = computed<Contacts>(() => ({ ...clipResult.value?.contacts, ...overrides.value }));
const added = signal<string[]>([]); // a lane stays when its last contact is removed
const parts = computed(() =>
  latest.rig?.problem // a creature has no contacts
    ? []
    : PARTS.filter(
        (one) => /Foot|Toes/.test(one) || contacts.value[one]?.length || added.value.includes(one),
      ),
);
const override = (given: Contacts) => edit("adjust_clip", { contacts: JSON.stringify(given) });

/** The times of the clip's keys, in the shot's seconds. */
export const clipKeys = computed<number[]>(
  () => clipResult.value?.report.key_times.map((one: number) => one + span.value[0]) ?? [],
);

export const ClipView = () => (
  <>
    <Lane
      class="curve"
      head={
        <span>
          Keys<small>{GUIDES[clipResult.value?.report.method]}</small>
        </span>
      }
    >
      <Picture label="The keys, over their curve" paint={paintCurve} />
    </Lane>
    {parts.value.map((part) => (
      <ContactLane key={part} part={part} />
    ))}
  </>
);

function ContactLane({ part }: { part: string }) {
  const [spans, [origin, last]] = [contacts.value[part] ?? [], span.value];
  const replace = (old?: Span) => (drawn?: Span) => {
    const within = drawn?.map((one) => Math.min(Math.max(one, origin), last) - origin) as Span;
    const kept = merged([...spans.filter((one) => one !== old), ...(drawn ? [within] : [])]);
    // An override for a foot applies to its toes too, unless they have their own.
    const toes = part.replace("Foot", "Toes");
    added.value = [...added.value, part];
    return override({ ...overrides.value, [toes]: contacts.value[toes] ?? [], [part]: kept });
  };
  const preview = (_: Span, at: number) => seek(at); // to see the part at that moment
  return (
    <SpanLane
      class="contacts"
      id={part}
      style={`--side: ${colourOf([part])}`}
      head={<span>{nameOf(part)}</span>}
      set={replace()}
      preview={preview}
    >
      {spans.map((one) => (
        <SpanBar
          key={one[0]}
          label={nameOf(part)}
          span={[origin + one[0], origin + one[1]]}
          set={replace(one)}
          preview={preview}
          open={() => replace(one)()}
          remove={() => replace(one)()}
        />
      ))}
    </SpanLane>
  );
}

function paintCurve(brush: Brush, width: number, height: number): void {
  if (!clipResult.value) return;
  const [{ curve, duration, report }, [origin]] = [clipResult.value, span.value];
  const limit: number | undefined = report.method === "optimal" ? report.tolerance_mm : undefined;
  const low = limit === undefined ? Math.min(...curve) : 0;
  const range = Math.max(...curve, limit ?? low) - low || 1;
  const y = (value: number) => height - 2 - ((height - 18) * (value - low)) / range;
  curve.forEach((value, at) => {
    brush.lineTo(scale.value.x(origin + (duration * at) / (curve.length - 1 || 1)), y(value));
  });
  brush.stroke();
  brush.fillStyle = "#f0b45f55";
  if (limit !== undefined) brush.fillRect(0, y(limit), width, 0.7);
  for (const x of clipKeys.value.map((one) => scale.value.x(one))) {
    brush.fillStyle = "#f0b45f29";
    brush.fillRect(x - 0.5, 7, 1, height);
    brush.fillStyle = ACCENT;
    brush.beginPath();
    brush.arc(x, 7, 3.5, 0, 2 * Math.PI);
    brush.fill();
  }
}

export function ClipTools() {
  const at = running.value
    ? -1
    : clipKeys.value.findIndex((one) => Math.abs(one - playhead.value) < 0.001);
  const others = PARTS.filter((part) => !parts.value.includes(part));
  const items = others.map(
    (part): Item => [nameOf(part), () => (added.value = [...added.value, part])],
  );
  return (
    <>
      <small>{at >= 0 && `Key ${at + 1} of ${clipKeys.value.length}`}</small>
      {parts.value.length > 0 && (
        <>
          <span title="When each part is planted. Drag on a lane to add a contact, and double-click one to remove it">
            Contacts
          </span>
          <MenuButton items={items}>Add a part</MenuButton>
          <Button
            title="Go back to the contacts that were detected"
            disabled={written.value === "{}"}
            act={() => override({})}
          >
            Reset
          </Button>
          <Button
            title="Download the contacts as YAML. Drop that file on the page to load them"
            act={() => exportWith("export_clip", { kind: "contacts" })}
          >
            Save
          </Button>
        </>
      )}
    </>
  );
}
