import type { Layer, Services } from "../generated";
import type { Timeline } from "../timeline/timeline";
import { arrange, setText } from "../ui/children";
import { button, el, iconButton, setPressed } from "../ui/dom";
import { slider, textField } from "../ui/fields";
import { throttled } from "../ui/throttled";
import { colourOf, titleOf } from "./parts";
import type { LayersRemote } from "./remote";

/** A lane for each layer, with the one that wins at the top. */
export function bindLanes(remote: LayersRemote, timeline: Timeline): void {
  const [names, tracks] = [el("div"), el("div")];
  const lanes = new Map<number, Lane>();
  timeline.addLane(names, tracks);
  timeline.scrubOn(tracks);
  remote.onChange(() => {
    const { layers } = remote.stack;
    for (const id of lanes.keys()) if (!layers.some((one) => one.id === id)) lanes.delete(id);
    const shown = layers.map((layer, place) => {
      const lane = lanes.get(layer.id) ?? new Lane(layer, remote, timeline);
      lanes.set(layer.id, lane);
      lane.show(layer, place);
      return lane;
    });
    names.inert = remote.recording;
    arrange(
      names,
      shown.toReversed().map(({ head }) => head),
    );
    arrange(
      tracks,
      shown.toReversed().map(({ track }) => track),
    );
  });
}

class Lane {
  private readonly name = textField("Layer name", (name) => this.adjust({ name }));
  private readonly weight = slider(
    "Weight",
    [0, 1, 0.05],
    throttled((): void => this.adjust({ weight: this.weight.element.valueAsNumber })),
  );
  private readonly mute = button("M", () => this.adjust({ mute: `${!this.layer.muted}` }), "Mute");
  private readonly raise = button("", () => this.adjust({ place: this.place + 1 }), "Raise");
  private readonly lower = button("", () => this.adjust({ place: this.place - 1 }), "Lower");
  private readonly envelope = el("i");
  private readonly label = el("span");
  private readonly bar = el("div", "span", this.envelope, this.label);
  readonly track = el("div", "layer-lane", this.bar);
  readonly head: HTMLElement;
  private place = 0;

  constructor(
    private layer: Layer,
    private readonly remote: LayersRemote,
    private readonly timeline: Timeline,
  ) {
    const remove = iconButton("close", "Delete", () =>
      remote.use("delete", { layer: `${layer.id}` }),
    );
    const order = el("div", "order", this.raise, this.lower);
    this.head = el(
      "div",
      "layer-lane",
      order,
      this.name.element,
      this.weight.element,
      this.mute,
      remove,
    );
    this.mute.ariaLabel = "Mute";
    this.weight.show(layer.weight);
  }

  show(layer: Layer, place: number): void {
    const { fps, layers } = this.remote.stack;
    const { first, last, weight, muted } = layer;
    this.name.show(layer.name);
    if (layer !== this.layer) this.weight.show(weight);
    [this.layer, this.place] = [layer, place];
    const percent = `${Math.round(100 * weight)}%`;
    this.weight.element.title = `Weight ${percent}`;
    [this.raise.disabled, this.lower.disabled] = [place === layers.length - 1, place === 0];
    setPressed(this.mute, muted);
    for (const part of [this.head, this.track]) {
      part.style.setProperty("--side", colourOf(layer.parts));
      part.classList.toggle("muted", muted);
    }
    this.bar.style.left = this.timeline.percent(first / fps);
    this.bar.style.width = this.timeline.percent((last - first) / fps);
    const [rise, fall] = [layer.fade_in, layer.fade_out].map((n) => (100 * n) / (last - first));
    const top = `${100 - 100 * weight}%`;
    this.envelope.style.clipPath = `polygon(0 100%, ${rise}% ${top}, ${100 - fall}% ${top}, 100% 100%)`;
    const parts = layer.base ? "Base" : layer.parts.map(titleOf).join(", ");
    setText(this.label, weight < 1 ? `${parts} · ${percent}` : parts);
  }

  private adjust(changes: Services["keyframe_recorder/layers/adjust"]): void {
    this.remote.use("adjust", { layer: `${this.layer.id}`, ...changes });
  }
}
