import type { Connection } from "../connection";
import { ContactLanes, PARTS, partName } from "../timeline/contact-lanes";
import type { Timeline } from "../timeline/timeline";
import { button, el } from "../ui/dom";
import { actionMenu } from "../ui/menu";
import type { Contacts, Span } from "./protocol";
import type { ClipRemote } from "./remote";

const FEET = ["leftFoot", "leftToes", "rightFoot", "rightToes"];

/** The clip's contacts, as lanes on the timeline, with their buttons. */
export function bindContacts(connection: Connection, remote: ClipRemote, timeline: Timeline): void {
  const overrides = (): Contacts => JSON.parse(remote.settings.contacts || "{}");
  const contacts = (): Contacts => ({ ...remote.result?.contacts, ...overrides() });
  const override = (given: Contacts) => remote.adjust({ contacts: JSON.stringify(given) });
  const edit = (part: string, spans: Span[]) => {
    // A foot that is given stands for its toes too, unless they are given as well.
    const toes = part.replace("Foot", "Toes");
    override({ ...overrides(), [toes]: contacts()[toes] ?? [], [part]: spans });
  };
  const lanes = new ContactLanes(timeline, edit);
  const kept = new Set(FEET); // a lane stays when its last contact is removed
  const add = actionMenu("Add a part", "Add a part…", (part: string) => {
    kept.add(part);
    show();
  });
  const reset = button("Reset", () => override({}), "Back to the contacts that were detected");
  const save = button("Save", () => remote.export("contacts"), "As YAML. Drop it here to load it");
  const hint = el("small", "", "Drag to add or change a contact. Double-click removes it.");
  const tools = [hint, el("span", "", "Contacts"), add.element, reset, save];
  timeline.tools.append(...tools);

  const show = () => {
    if (!remote.result) {
      for (const part of kept) if (!FEET.includes(part)) kept.delete(part);
      return;
    }
    const all = contacts();
    for (const part of PARTS) if (all[part]?.length) kept.add(part);
    const isCreature = Boolean(connection.latest.rig?.problem); // which has no contacts
    for (const tool of tools) tool.hidden = isCreature;
    const parts = isCreature ? [] : [...kept];
    const spans = Object.fromEntries(parts.map((part) => [part, all[part] ?? []]));
    reset.disabled = !Object.keys(overrides()).length;
    lanes.show(spans);
    const others = PARTS.filter((part) => !kept.has(part));
    add.offer(others.map((part) => [part, partName(part)]));
  };
  remote.onChange(show);
  connection.on("rig", show);
}
