import type { Connection } from "../connection";
import type { NodeStatus } from "../generated";
import { showEach } from "./children";
import { byId, el } from "./dom";

/** The source's state, the graph's rate and latency, and each node's own word. */
export function bindStatus(connection: Connection): void {
  const [headline, figures, list] = [el("div"), el("div", "figures"), el("div")];
  const details = el("details", "", el("summary", "", "Nodes"), list);
  byId("status").append(el("h2", "", "Source"), headline, figures, details);

  const show = (
    source: Pick<NodeStatus, "level" | "message">,
    nodes: Record<string, NodeStatus>,
  ) => {
    const solver = nodes.ik_solver?.values ?? {};
    const drops = Object.values(nodes).reduce(
      (sum, node) => sum + Number(node.values.drops ?? 0),
      0,
    );
    showEach(headline, [source.level + source.message], () => line(source.level, source.message));
    const readings = [
      [reading(Number(solver.rate_hz), 0), "Hz"],
      [reading(Number(solver.latency_ms), 1), "ms latency"],
      [reading(drops, 0), "dropped"],
    ];
    showEach(figures, readings, ([value, label]) =>
      el("div", "", el("b", "", value), el("small", "", label)),
    );
    const words = Object.keys(nodes)
      .sort()
      .map((name) => [name, nodes[name].level, nodes[name].message] as const);
    showEach(list, words, ([name, level, message]) =>
      el("div", "", line(level, name), el("small", "", message)),
    );
  };
  const waiting = { level: 1, message: "Waiting for the graph" };
  const lost = {
    level: 2,
    message: "The graph has stopped. This page reconnects when it is back.",
  };
  show(waiting, {});
  connection.onLink((open) => show(open ? waiting : lost, {}));
  connection.on("nodes", (nodes) => {
    const driver = Object.keys(nodes).find((name) => /_(driver|player)$/.test(name));
    // A bag that cannot be written must not go unseen.
    const failed = nodes.bag_recorder?.level === 2 ? "bag_recorder" : undefined;
    show(nodes[failed ?? driver ?? "hand_identifier"] ?? waiting, nodes);
  });
}

function line(level: number, text: string): HTMLElement {
  return el("div", `line level-${level}`, el("i", "dot"), text);
}

function reading(value: number, decimals: number): string {
  const known = Math.abs(value) < 10_000; // stamps from another clock give no latency
  return known ? value.toFixed(decimals) : "–";
}
