import * as THREE from "three";
import { posing } from "../editor";
import type { Controller, Navigation, Place } from "../generated";
import type { Studio } from "../mode";
import { hipsOf, SIDES } from "../protocol";
import { floor } from "../scene/floor";
import { SHOWN_HEIGHT } from "../scene/stage";
import { message } from "../ui/toast";
import { Aids } from "./aids";
import { newlyPressed, stick } from "./controllers";
import { Coverage } from "./coverage";
import { Feedback } from "./feedback";
import { Grips } from "./grips";
import type { Body } from "./inputs";
import { Limb } from "./limbs";
import { Menu, type Page } from "./menu";
import { walk } from "./navigation";
import { performingPage, posingPage } from "./pages";
import type { Action } from "./poke-button";
import { type Reach, reaches } from "./reach";
import { Room, SEAT } from "./room";
import { SeeThrough } from "./see-through";
import { STANCES, type Stance } from "./stances";
import { track } from "./tracking";
import { Turntable } from "./turntable";

const LOOK_UP_MS = 1500; // time to look up from the menu, after poking Recentre
const NOTICE_MS = 6000;
const SPIN = 1.8; // radians a second
const BUTTONS: Record<string, RegExp> = {
  A: /^(Play|Pause|Record|Stop)$/,
  B: /^Undo$/,
  X: /^Previous$/,
  Y: /^Next$/,
};

/** The studio as it is in a headset. It tells the graph of the head and hands, as a driver does. */
export class HeadsetView extends THREE.Group {
  private readonly room = new Room();
  private readonly feedback = new Feedback();
  private readonly turntable = new Turntable(this.room);
  private readonly limbs = { left: new Limb("left"), right: new Limb("right") };
  private readonly floor = floor();
  private readonly menu: Menu;
  private readonly grips: Grips;
  private readonly coverage: Coverage;
  private readonly seeThrough: SeeThrough;
  private readonly aids: Aids;
  private space?: XRReferenceSpace;
  private stance: Stance = STANCES.table;
  private eyes = SEAT.clone();
  private recentreAt?: number;
  private notice = { text: "", until: 0 };
  private reaches: Reach[] = [];
  private controllers: Controller[] = [];

  /** `posingOverlay` is the overlay of the desktop's Pose mode. */
  constructor(
    private readonly studio: Studio,
    posingOverlay: THREE.Object3D,
  ) {
    super();
    const { room, turntable, feedback } = this;
    this.menu = new Menu(feedback);
    this.grips = new Grips(room, [this.menu, turntable], (side, taken) =>
      feedback.grip(side, taken),
    );
    this.coverage = new Coverage(room.camera, this.menu.map);
    this.seeThrough = new SeeThrough(studio.connection);
    this.aids = new Aids(studio, posingOverlay);
    this.floor.position.z = -0.045; // under the turntable of a life-size character
    this.floor.receiveShadow = false;
    room.camera.add(this.seeThrough);
    room.add(this.floor, this.menu, this.coverage, this.limbs.left, this.limbs.right);
    this.add(room, turntable, this.aids);
    message.subscribe(({ text }) => text && this.tell(text));
  }

  async open(session: XRSession): Promise<void> {
    // A hidden session gets no more frames, so let go at once.
    session.addEventListener("visibilitychange", () => this.letGo());
    session.addEventListener("end", () => this.close());
    this.feedback.session = session;
    if (this.studio.connection.latest.worn)
      this.tell("Another headset has the character: you watch.");
    this.aids.borrow();
    this.recentre();
    this.space = await this.studio.stage.present(session, this.room);
    this.space.addEventListener("reset", () => this.recentre());
    this.studio.stage.scene.add(this);
  }

  /** Recentres the room after a delay in ms, but not while a part is held, as that would move. */
  recentre(delay = 0): void {
    this.recentreAt = performance.now() + delay;
  }

  update(frame: XRFrame, seconds: number, navigation?: Navigation): void {
    const { connection, character } = this.studio;
    const body = this.track(frame);
    if (!body) {
      this.letGo();
      return;
    }
    this.reaches = reaches(body, connection.open ? connection.latest : {}, this.reaches);
    // While a part is held the world keeps still, or the part would leave the hand.
    this.grips.update(this.holdingPart ? [] : this.reaches);
    if (!this.holdingPart) this.steer(body, seconds, navigation);
    this.turntable.follow(this.hips());

    const page = this.page(body);
    const free = this.reaches.filter(({ side, posing }) => !posing && !this.grips.holds(side));
    this.menu.update(page, body.head, free);
    for (const name of newlyPressed(body.controllers, this.controllers)) {
      if (name === "stick") this.recentre();
      else page.actions.find((one) => one && !one.disabled && BUTTONS[name].test(one.label))?.act();
    }
    this.controllers = body.controllers;
    this.show(body.head);

    if (!connection.answering) return; // old movements must not be played out when it is back
    const busy = SIDES.filter((side) => [...this.menu.busy, ...this.grips.busy].includes(side));
    connection.send({
      type: "headset",
      ...body,
      // The marionette cannot be told that a hand is busy, so such a hand is left out.
      hands: body.hands.filter(({ side }) => posing.value || !busy.includes(side)),
      room: this.room.describe(character.object, busy),
      see_through: this.seeThrough.on,
    });
  }

  private get holdingPart(): boolean {
    return this.reaches.some((one) => one.posing);
  }

  private track(frame: XRFrame): Body | undefined {
    const read = () => this.space && track(frame, this.space, this.room.tracking);
    const body = read();
    const due = performance.now() >= (this.recentreAt ?? Infinity);
    if (!body || !due || this.holdingPart) return body;
    this.recentreAt = undefined;
    this.room.seat(body.head);
    this.eyes = SEAT.clone().setZ(body.head.position[2]);
    this.layOut(this.stance);
    this.drop();
    return read();
  }

  private layOut(stance: Stance): void {
    const { eyes } = this;
    const feet = new THREE.Vector3(eyes.x + stance.ahead, 0, eyes.z - (stance.drop ?? eyes.z));
    this.stance = stance;
    this.turntable.position.copy(this.hips()).setZ(0);
    this.room.stand(this.turntable.position, feet, Math.PI, SHOWN_HEIGHT / stance.height);
    this.menu.put(eyes.clone().add(stance.menu), eyes);
  }

  private steer({ head, controllers }: Body, seconds: number, navigation?: Navigation): void {
    const [[ahead, left], [up, spin]] = SIDES.map((side) => stick(controllers, side));
    walk(this.room, head, { linear: [ahead, left, up], angular: [0, 0, 0] }, seconds);
    if (spin) this.turntable.turn(-SPIN * spin * seconds);
    if (navigation) walk(this.room, head, navigation, seconds);
  }

  private page({ controllers }: Body): Page {
    const { seeThrough, aids, menu } = this;
    const content = posing.value
      ? posingPage(aids.onionSkin, controllers.length > 0, menu.slider.moving)
      : performingPage(controllers.length > 0);
    const either = (stance: Stance) => ({
      on: this.stance === stance,
      act: () => this.layOut(this.stance === stance ? STANCES.table : stance),
    });
    const always: Action[] = [
      {
        label: "See-through",
        icon: "eye",
        act: () => seeThrough.switch(!seeThrough.on),
        on: seeThrough.on,
      },
      { label: "Arms low", icon: "low", ...either(STANCES.low) },
      { label: "Life size", icon: "figure", ...either(STANCES.life) },
      {
        label: "Recentre",
        icon: "centre",
        act: () => this.recentre(LOOK_UP_MS),
        on: this.recentreAt !== undefined,
      },
      { label: "Leave VR", icon: "leave", act: () => this.feedback.session?.end() },
    ];
    const news = this.news();
    return {
      ...content,
      hint: news || content.hint,
      urgent: !!news,
      actions: [...content.actions, ...always],
    };
  }

  private tell(text: string): void {
    this.notice = { text, until: performance.now() + NOTICE_MS };
  }

  /** The most urgent message for the menu, since the page's own cannot be seen in a headset. */
  private news(): string {
    const { connection } = this.studio;
    const straying = SIDES.find((side) => this.coverage.alarm[side] > 0.5);
    if (!connection.answering) return "The connection is lost. Your work is kept. Trying again…";
    if (this.recentreAt !== undefined) return "Look straight ahead…";
    if (performance.now() < this.notice.until) return this.notice.text;
    if (straying) return `Your ${straying} hand is near the edge of what the camera sees.`;
    if (this.seeThrough.on && !this.seeThrough.visible)
      return "No infrared picture: it takes a Leap on the headset.";
    return connection.latest.transport?.problem ?? "";
  }

  private show(head: Place): void {
    this.coverage.update(head, this.studio.connection.latest.sensor, this.reaches);
    for (const side of SIDES) {
      this.limbs[side].show(
        this.reaches.find((one) => one.side === side),
        this.coverage.alarm[side],
      );
    }
    this.aids.update(this.room.scale.x);
    this.floor.visible = !this.seeThrough.visible;
  }

  private hips(): THREE.Vector3 {
    const { character } = this.studio;
    return character.place(hipsOf(character.rig)) ?? new THREE.Vector3();
  }

  /** Lets go of the menu and the world. */
  private drop(): void {
    [this.reaches, this.controllers] = [[], []];
    this.grips.update([]);
    this.menu.forget();
  }

  /** Lets go of everything, including the character, which the graph keys as it is. */
  private letGo(): void {
    this.drop();
    this.studio.connection.send({ type: "headset" });
  }

  private close(): void {
    this.letGo();
    this.space = undefined;
    this.seeThrough.switch(false);
    this.aids.giveBack();
    this.removeFromParent();
  }
}
