// Cleaning the selected strip up over a range and some parts, and the faults found in it.
import { useSignal } from "@preact/signals";
import { edit, latest } from "../editor";
import type { Finding, Strip } from "../generated";
import { PartSwitches } from "../timeline/arming";
import { seek } from "../timeline/playhead";
import { endOf } from "../timeline/strip-times";
import { Button, Buttons, Choice, NumberField, Panel } from "../ui/controls";
import { capitalised } from "../ui/words";

type Amount = [argument: string, label: string, unit: string, usual: number];
const TOOLS = {
  smooth: ["cutoff", "Cutoff", "Hz", 6],
  offset: undefined,
  retime: ["stretch", "Stretch", "×", 1.5],
  exaggerate: ["amount", "Amount", "×", 1.3],
  overlap: ["lag", "Lag", "s", 0.08],
  plant: undefined,
  physics: ["gravity", "Gravity", "m/s²", 9.81],
  mirror: undefined,
  reverse: undefined,
  trim: undefined,
} satisfies Record<string, Amount | undefined>;
type Tool = keyof typeof TOOLS;
const WAYS = ["Forward", "Left", "Up"];

export function CleaningPanel({ strip }: { strip: Strip }) {
  const [tool, parts] = [useSignal<Tool>("smooth"), useSignal<string[]>([])];
  const typed = useSignal<Record<string, number>>({});
  const amount: Amount | undefined = TOOLS[tool.value];
  const takesParts = tool.value !== "retime" && tool.value !== "trim";
  const which = { strip: `${strip.id}` };
  const field = (name: string, label: string, unit: string, usual: number, bare = true) => (
    <NumberField
      key={name}
      bare={bare}
      label={label}
      title={label}
      unit={unit}
      value={typed.value[name] ?? usual}
      set={(value) => {
        typed.value = { ...typed.value, [name]: value };
      }}
    />
  );
  const apply = () => {
    const { start, end } = typed.value;
    return edit(`shot/clean/${tool.value}`, {
      ...which,
      start,
      end,
      ...(takesParts && { parts: parts.value.join() }),
      ...(amount && { [amount[0]]: typed.value[amount[0]] ?? amount[3] }),
      ...(tool.value === "offset" && { move: WAYS.map((way) => typed.value[way] ?? 0).join() }),
    });
  };
  return (
    <Panel title="Clean up" id="cleaning">
      <Choice
        label="Action"
        options={(Object.keys(TOOLS) as Tool[]).map((one) => [one, capitalised(one)])}
        value={tool.value}
        set={(one) => {
          tool.value = one;
        }}
      />
      <div class="row triple">
        <span title="In the shot's seconds">Range</span>
        {field("start", "Range start", "s", strip.start)}
        {field("end", "Range end", "s", endOf(strip))}
      </div>
      {amount && field(...amount, false)}
      {tool.value === "offset" && (
        <div class="row triple">
          <span title="Forward, left and up, as the body faces">Move</span>
          {WAYS.map((way) => field(way, `Move ${way.toLowerCase()}`, "m", 0))}
        </div>
      )}
      {takesParts && (
        <PartSwitches
          parts={parts.value}
          set={(chosen) => {
            parts.value = chosen;
          }}
        />
      )}
      <Buttons>
        <Button title="With no part chosen, to the whole body" act={apply}>
          Apply
        </Button>
        <Button title="Look for slides, pops and jitter" act={() => edit("shot/check", which)}>
          Check
        </Button>
      </Buttons>
      {latest.shot?.findings[strip.id]?.map((one, at) => (
        <Found key={at} finding={one} strip={which.strip} />
      ))}
    </Panel>
  );
}

function Found({ finding, strip }: { finding: Finding; strip: string }) {
  const { kind, part, size, unit, start, tool } = finding;
  const amount = `${Math.round(size)}${unit === "mm" ? " mm" : "°"}`;
  return (
    <div class="row finding">
      <Button title={`${part}: go to ${start.toFixed(2)} s`} act={() => seek(start)}>
        {capitalised(kind.replaceAll("_", " "))}, {amount}
      </Button>
      <Button act={() => edit(`shot/clean/${tool}`, { strip, ...finding.arguments })}>
        {capitalised(tool)}
      </Button>
    </div>
  );
}
