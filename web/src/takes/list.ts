import type { Connection } from "../connection";
import type { Take } from "../generated";
import { askToCycle, askToJoin } from "../shot/seam-dialogs";
import { setText, showEach } from "../ui/children";
import { button, byId, el, iconButton, setIcon } from "../ui/dom";
import { type Downloads, IN_PLACE } from "../ui/downloads";
import { textField } from "../ui/fields";
import { historyButtons, showSaving } from "./history";
import { span, TakesRemote, timecode } from "./remote";

/** The project's takes, newest first. The selected one shows what can be done with it. */
export function bindTakeList(
  connection: Connection,
  downloads: Downloads,
  askForVideo: () => void,
): void {
  const remote = new TakesRemote(connection);
  const [list, work, foot] = [el("ol"), el("div", "jobs"), el("small", "foot")];
  const history = el("div", "group", ...historyButtons(connection, (verb) => remote.press(verb)));
  const empty = el("small", "", "Press ", el("kbd", "", "R"), " to record a take.");
  byId("takes").append(el("h2", "", "Takes", history), empty, list, work, foot);
  const rows = new Map<number, Row>();
  let selected = 0;

  const show = () => {
    const { project, transport } = connection.latest;
    byId("takes").hidden = !project;
    if (!project) return;
    for (const [id, row] of rows) {
      if (project.takes.some((take) => take.id === id)) continue;
      row.element.remove();
      rows.delete(id);
    }
    let below: Element | null = null;
    for (const take of project.takes) {
      let row = rows.get(take.id);
      if (!row) {
        row = new Row(take, remote, () => downloads.expect(), askForVideo);
        row.element.addEventListener("focusin", () => select(take.id));
        row.element.addEventListener("pointerup", () => select(take.id));
        rows.set(take.id, row);
        list.insertBefore(row.element, below);
        selected = take.id;
      }
      below = row.element;
      row.show(take, transport?.take === take.id ? transport.state : "idle");
    }
    select(selected);
    empty.hidden = rows.size > 0;
    showSaving(foot, connection);
  };
  const select = (id: number) => {
    selected = id;
    for (const [key, row] of rows) row.element.ariaCurrent = String(key === id);
  };
  show();
  connection.on("project", show);
  connection.on("transport", show);
  connection.on("jobs", ({ jobs }) => {
    const running = jobs.filter((job) => job.state === "running");
    showEach(work, running, ({ title, share }) =>
      el("small", "", title, Object.assign(el("progress"), share ? { value: share } : {})),
    );
  });
}

class Row {
  private readonly play = iconButton("play", "", () => this.remote.toggle(this.take));
  private readonly name = textField("Take name", (name) =>
    this.remote.use("rename", this.take, { name }),
  );
  private readonly solve = button("Solve again", () => this.remote.use("solve", this.take));
  private readonly detail = el("small");
  readonly element = el("li", "", this.play, el("div", "", this.name.element, this.detail));

  constructor(
    private take: Take,
    private readonly remote: TakesRemote,
    exporting: () => void,
    askForVideo: () => void,
  ) {
    const exportIt = (in_place: boolean) => () => {
      exporting();
      remote.use("export", this.take, { in_place });
    };
    const film = () => {
      if (remote.open?.id !== this.take.id) remote.toggle(this.take);
      askForVideo();
    };
    const { connection } = remote;
    this.element.append(
      el(
        "div",
        "group actions",
        button("Keys", () => remote.reduce(this.take), "Reduce it to a few keys"),
        button("Export", exportIt(false), "Its trimmed part, as a GLB"),
        this.solve,
        button("Delete", () => remote.use("delete", this.take)),
      ),
      el(
        "div",
        "group actions",
        button("Join…", () => askToJoin(connection, this.take), "To another, end to end"),
        button("Cycle…", () => askToCycle(connection, this.take), "Make it loop with no seam"),
        button("In place", exportIt(true), IN_PLACE),
        button("Video…", film, "Save it as the camera sees it"),
      ),
    );
  }

  show(take: Take, state: string): void {
    const [start, end] = span(take);
    const notes = [take.trim && "trimmed", take.state === "recovered" && "recovered"];
    this.take = take;
    this.name.show(take.name);
    setText(
      this.detail,
      [timecode(end - start), ...notes, take.character].filter(Boolean).join(" · "),
    );
    this.solve.ariaDisabled = String(!take.hands);
    this.solve.title = take.hands
      ? "A new take of the same hands, with the present character and settings"
      : "It was made from other takes, so it has no hands to solve again";
    const playing = state === "playing";
    setIcon(this.play, playing ? "pause" : "play", `${playing ? "Pause" : "Play"} ${take.name}`);
    this.element.classList.toggle("open", state !== "idle");
  }
}
