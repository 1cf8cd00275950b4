import type { Connection } from "../connection";
import type { Rig } from "../generated";
import { isRecording } from "../takes/remote";
import { byId, setPressed } from "../ui/dom";
import { toast } from "../ui/toast";
import { reviewOf } from "./draft";

const OPEN = "editing roles"; // so that a reload comes back to it

/** Whether this tab edits roles. It gives way to whatever else is asked of the stage. */
export class RolesSwitch {
  onChange = () => {};
  private wanted = sessionStorage.getItem(OPEN) !== null;
  private dropped: string[] = [];
  private wasBusy = false;

  constructor(private readonly connection: Connection) {
    byId("roles").onclick = () => this.set(!this.open);
    byId("modes").addEventListener("click", () => this.set(false));
    connection.on("rig", (rig) => this.hearRig(rig));
    for (const channel of ["transport", "clip"] as const)
      connection.on(channel, () => this.follow());
  }

  get open(): boolean {
    return this.wanted && Boolean(this.connection.latest.rig) && !this.busy;
  }

  set(wanted: boolean): void {
    if (wanted && isRecording(this.connection)) return;
    this.wanted = wanted;
    if (wanted) sessionStorage.setItem(OPEN, "");
    else sessionStorage.removeItem(OPEN);
    if (wanted && this.busy) this.connection.call("keyframe_recorder/stop");
    this.follow();
  }

  /** If one of these files becomes the character, the editor is offered where it is needed. */
  expect(names: string[]): void {
    this.dropped = names;
  }

  /** A take, the layers or a clip has the stage. */
  private get busy(): boolean {
    const { transport, clip } = this.connection.latest;
    const isPlaying = transport && (transport.state !== "idle" || transport.layering);
    return Boolean(isPlaying || (clip && clip.state !== "closed"));
  }

  private follow(): void {
    const began = this.busy && !this.wasBusy;
    this.wasBusy = this.busy;
    if (began) this.set(false);
    byId<HTMLButtonElement>("roles").disabled = isRecording(this.connection);
    setPressed(byId("roles"), this.open);
    this.onChange();
  }

  private async hearRig(rig: Rig): Promise<void> {
    byId("roles").hidden = rig.mesh.path === "mannequin";
    this.set(this.wanted && !byId("roles").hidden);
    if (!this.dropped.includes(rig.name)) return;
    this.dropped = [];
    const review = await reviewOf(this.connection, null).catch(() => undefined);
    if (!review?.needs_a_look || this.connection.latest.rig?.id !== rig.id) return;
    if (this.busy) toast(`Some roles of ${rig.name} are in doubt. Press Roles to look at them`);
    else this.set(true);
  }
}
