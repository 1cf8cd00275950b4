import { latest, online } from "../editor";
import type { NodeStatus } from "../generated";
import { fileName } from "./words";

const WAITING = { level: 1, message: "Waiting for the graph" };

export const Line = ({ level, message }: Pick<NodeStatus, "level" | "message">) => (
  <div class={`line level-${level}`}>
    <i class="dot" />
    {message}
  </div>
);

/** Formats a figure, or gives a dash for an absurd one, as stamps from another clock cause. */
const reading = (value: number, decimals: number) =>
  Math.abs(value) < 10_000 ? value.toFixed(decimals) : "–";

/** The state of the source of hands. It opens to show the rate, the latency and each node. */
export function Status() {
  const nodes = (online.value && latest.nodes) || {};
  const names = Object.keys(nodes).sort();
  const isOn = (name: string) => nodes[name].values.on !== "false";
  const driver = names.find((name) => /_(driver|player)$/.test(name) && isOn(name));
  // A bag that cannot be written must not go unseen.
  const failed = nodes.bag_recorder?.level === 2 ? "bag_recorder" : undefined;
  const { rate_hz, latency_ms, compiled } = nodes.ik_solver?.values ?? {};
  const drops = names.reduce((sum, name) => sum + Number(nodes[name].values.drops ?? 0), 0);
  return (
    <details id="status" class="panel">
      <summary>
        <Line {...(nodes[failed ?? driver ?? "hand_identifier"] ?? WAITING)} />
        {compiled && (
          <>
            <small class="hint">{nodes.ik_solver.message}</small>
            <progress value={Number(compiled)} />
          </>
        )}
      </summary>
      <p class="figures">
        {reading(Number(rate_hz), 0)} Hz · {reading(Number(latency_ms), 1)} ms latency · {drops}{" "}
        dropped
      </p>
      {names.map((name) => (
        <div key={name}>
          <Line level={nodes[name].level} message={name} />
          <small>{nodes[name].message}</small>
        </div>
      ))}
    </details>
  );
}

/** Names the project file that edits are saved in. */
export function Saved() {
  const path = latest.project?.path ?? "";
  return (
    <small class="hint" title={path}>
      {path && online.value && !latest.transport?.problem && `Saved in ${fileName(path)}`}
    </small>
  );
}

/** A warning that stays for as long as edits cannot be made or saved. */
export function Alarm() {
  const lost = !online.value && latest.transport;
  const text = lost
    ? "The graph has stopped, so nothing can be changed. This page reconnects when it is back."
    : latest.transport?.problem;
  return (
    <p id="alarm" role="alert">
      {text || undefined}
    </p>
  );
}
