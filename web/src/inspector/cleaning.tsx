// The inspector's panel for cleaning up a strip, with the faults that were found in it.
import { useSignal } from "@preact/signals";
import { edit, latest } from "../editor";
import type { Strip } from "../generated";
import { PartSwitches } from "../timeline/arming";
import { seek } from "../timeline/playhead";
import { clean, drawSpeeds, parts, range, TOOLS, type Tool, within } from "../timeline/range";
import { FIND_FAULTS, faultOf, mend, sizeOf } from "../timeline/range-lanes";
import { Button, Buttons, Choice, NumberField, Panel } from "../ui/controls";
import { capitalised } from "../ui/words";

type Amount = [argument: string, label: string, unit: string, usual: number];
const AMOUNTS: Partial<Record<Tool, Amount>> = {
  smooth: ["cutoff", "Cutoff", "Hz", 6],
  retime: ["stretch", "Stretch", "×", 1.5],
  exaggerate: ["amount", "Amount", "×", 1.3],
  overlap: ["lag", "Lag", "s", 0.08],
  physics: ["gravity", "Gravity", "m/s²", 9.81],
};
const WAYS = ["Forward", "Left", "Up"];

export function CleaningPanel({ strip }: { strip: Strip }) {
  const [tool, typed] = [useSignal<Tool>("smooth"), useSignal<Record<string, number>>({})];
  const [amount, [start, end]] = [AMOUNTS[tool.value], range.value ?? within(strip)];
  const field = (name: string, label: string, unit: string, usual: number, bare = true) => (
    <NumberField
      {...{ key: name, bare, label, unit }}
      title={label}
      value={typed.value[name] ?? usual}
      set={(value) => (typed.value = { ...typed.value, [name]: value })}
    />
  );
  const apply = () =>
    clean(tool.value, {
      ...(amount && { [amount[0]]: typed.value[amount[0]] ?? amount[3] }),
      ...(tool.value === "offset" && { move: WAYS.map((way) => typed.value[way] ?? 0).join() }),
    });
  return (
    <Panel title="Clean up" id="cleaning">
      <Choice
        label="Action"
        options={TOOLS.map((one) => [one, capitalised(one)])}
        value={tool.value}
        set={(one) => (tool.value = one)}
      />
      <div class="row triple">
        <span title="The start and the end, in seconds of the shot">Range</span>
        <NumberField
          bare
          label="Range start"
          unit="s"
          value={start}
          set={(to) => (range.value = [to, end])}
        />
        <NumberField
          bare
          label="Range end"
          unit="s"
          value={end}
          set={(to) => (range.value = [start, to])}
        />
      </div>
      {amount && field(...amount, false)}
      {tool.value === "offset" && (
        <div class="row triple">
          <span title="Forward, left and up, as the body faces">Move</span>
          {WAYS.map((way) => field(way, `Move ${way.toLowerCase()}`, "m", 0))}
        </div>
      )}
      {tool.value !== "retime" && tool.value !== "trim" && (
        <PartSwitches parts={parts.value} set={(chosen) => (parts.value = chosen)} />
      )}
      <Buttons>
        <Button title="Apply it to the chosen parts, or else to the whole body" act={apply}>
          Apply
        </Button>
        {tool.value === "retime" && <Button act={drawSpeeds}>Speed curve</Button>}
        <Button title={FIND_FAULTS} act={() => edit("shot/check", { strip: `${strip.id}` })}>
          Find faults
        </Button>
      </Buttons>
      {latest.shot?.findings[strip.id]?.map((one, at) => (
        <div key={at} class="row finding">
          <Button
            title={`${one.part}: go to ${one.start.toFixed(2)} s`}
            act={() => seek(one.start)}
          >
            {faultOf(one)}, {sizeOf(one)}
          </Button>
          <Button act={() => mend(one, strip.id)}>{capitalised(one.tool)}</Button>
        </div>
      ))}
    </Panel>
  );
}
