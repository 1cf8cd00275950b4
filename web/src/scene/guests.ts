import { computed } from "@preact/signals";
import { Connection } from "../connection";
import type { Studio } from "../mode";
import { liveParts, Puppeteer } from "../perform/puppeteer";
import { showEach } from "../ui/children";
import { button, byId, setPressed } from "../ui/dom";
import { Character } from "./character";
import { followRig } from "./follow-rig";
import { dispose } from "./meshes";

const SPACING = 1.45; // metres on the stage

interface Guest {
  connection: Connection;
  character: Character;
  puppeteer: Puppeteer;
}

/** Shows the puppets of other namespaces, in a row with the one that this tab controls. */
export class Guests {
  private readonly guests = new Map<string, Guest>();

  constructor(private readonly studio: Studio) {
    const { latest } = studio.connection;
    // A puppet that performs one of the shot's actors is on the stage already.
    const unlinked = computed(() => {
      const { own = "", all = [] } = latest.puppets ?? {};
      const linked = Object.values(latest.shot?.links ?? {});
      return JSON.stringify([
        own,
        all,
        all.filter((name) => name === own || !linked.includes(name)),
      ]);
    });
    unlinked.subscribe((text) =>
      this.arrange(...(JSON.parse(text) as [string, string[], string[]])),
    );
  }

  update(seconds: number): void {
    for (const { connection, character, puppeteer } of this.guests.values()) {
      connection.requestUpdate();
      character.show(connection.latest.pose);
      puppeteer.update(liveParts(connection.latest), seconds);
    }
  }

  private arrange(own: string, all: string[], row: string[]): void {
    for (const name of this.guests.keys()) if (!row.includes(name)) this.dismiss(name);
    row.forEach((name, place) => {
      const { character } =
        name === own ? this.studio : (this.guests.get(name) ?? this.invite(name));
      character.object.position.y = (place - (row.length - 1) / 2) * SPACING;
    });
    this.studio.stage.widen(Math.max(row.length - 1, 0) * SPACING);
    showEach(byId("puppets"), all.length > 1 ? all : [], (name) => {
      const choose = () => location.assign(`?${new URLSearchParams({ puppet: name })}`);
      const choice = button(name.slice(1) || name, choose, "Control this puppet from this tab");
      setPressed(choice, name === own);
      return choice;
    });
  }

  private invite(name: string): Guest {
    const [connection, character] = [new Connection(name), new Character()];
    const guest = { connection, character, puppeteer: new Puppeteer(character) };
    followRig(character, connection, () => this.count());
    connection.connect();
    this.studio.stage.scene.add(character.object);
    this.studio.stage.aids.add(guest.puppeteer);
    this.guests.set(name, guest);
    return guest;
  }

  private dismiss(name: string): void {
    const { connection, character, puppeteer } = this.guests.get(name) as Guest;
    connection.close();
    for (const one of [character.object, puppeteer]) dispose(one.removeFromParent());
    this.guests.delete(name);
    this.count();
  }

  private count(): void {
    const shown = [...this.guests.values()].map(({ character }) => character.rig?.name ?? "");
    document.body.dataset.guests = shown.join();
  }
}
