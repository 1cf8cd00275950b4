import type { Connection } from "../connection";
import { otherSide, type Side } from "../protocol";
import { el } from "../ui/dom";
import { capitalised } from "../ui/words";
import type { SchemeDraft } from "./draft";
import { jointWords } from "./words";

/** The card that lists what each finger or device moves, for a scheme that has only ties. */
export function tieCard(connection: Connection, draft: SchemeDraft): HTMLElement {
  const card = el("section", "panel");
  card.id = "tie-card";
  const show = () => {
    const { rig, controls } = connection.latest;
    const holders = new Map<string, Map<string, Set<string>>>();
    for (const tie of draft.scheme.ties.filter((one) => draft.jointOf(one) >= 0)) {
      const [named, part = "handle"] = tie.source.split(" ");
      const exchanged = controls?.body_hand === "left" && named !== "wiimote";
      const holder = exchanged ? otherSide(named as Side) : named;
      const parts = holders.get(holder) ?? new Map<string, Set<string>>();
      parts.set(part, (parts.get(part) ?? new Set()).add(jointWords(tie.joint, rig)));
      holders.set(holder, parts);
    }
    const sections = [...holders].map(([holder, parts]) => {
      const title = holder === "wiimote" ? "Wiimote" : `${capitalised(holder)} hand`;
      const jobs = [...parts].map(([part, joints]) =>
        el(
          "div",
          "job wide",
          el("span", "", capitalised(part)),
          el("span", "", [...joints].join(", ")),
        ),
      );
      return el(
        "div",
        `hand ${holder}`,
        el("div", "line", el("i", "dot"), el("h3", "", title)),
        ...jobs,
      );
    });
    const title = el("h2", "", "Strings", el("span", "", `from the ${controls?.view ?? "front"}`));
    card.replaceChildren(
      title,
      ...(sections.length ? sections : [el("small", "", "Nothing is tied.")]),
    );
    card.hidden = !draft.state || Boolean(draft.scheme.base);
  };
  draft.onChange(show);
  connection.on("controls", show);
  show();
  return card;
}
