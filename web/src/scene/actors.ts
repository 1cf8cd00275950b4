import { signal } from "@preact/signals";
import { Box3, Matrix4, type Raycaster, Sphere, Vector3 } from "three";
import type { Actor, ShotState } from "../generated";
import type { Studio } from "../mode";
import { hipsOf } from "../protocol";
import { toast } from "../ui/toast";
import { reasonOf } from "../ui/words";
import { type ActorModel, type ActorPose, modelOf } from "./actor-models";
import { Character } from "./character";
import { meshesOf } from "./meshes";
import { FROM_LENS, matrixOf, placementOf, rootOf } from "./placements";

const BODY = 0.1; // how near a ray must pass to a joint to hit a character, over its height

/**
 * Shows the shot's actors. The scene is in the lead's own frame, so that what is drawn around the
 * lead needs no placement. The others are children of `stage.world`, which undoes the lead's.
 */
export class Actors {
  /** The id of the camera that this tab looks through, if any. */
  readonly through = signal<number | undefined>(undefined);
  /** Whether every actor has its model. */
  readonly ready = signal(false);
  /** Poses by actor that override the graph's, while a video is saved. */
  frozen?: Record<string, ActorPose>;
  private readonly models = new Map<string, ActorModel | undefined>();
  private framed = "";

  constructor(private readonly studio: Studio) {
    studio.stage.scene.add(studio.character.object);
    studio.stage.controls.addEventListener("start", () => (this.through.value = undefined));
    // A model that failed to load, as when the graph stopped, is tried again once that is back.
    studio.connection.onLink((open) => {
      for (const [key, model] of this.models) if (open && !model) this.models.delete(key);
    });
  }

  poseOf({ id }: Actor): ActorPose | undefined {
    return (this.frozen ?? this.studio.connection.latest.shot_poses?.actors)?.[id];
  }

  /** The present transform of a prop or a camera, in the shot's space. */
  placeOf(actor: Actor): Matrix4 {
    return matrixOf(actor.placement).multiply(
      rootOf(this.poseOf(actor)?.joints ?? [0, 0, 0, 0, 0, 0, 1]),
    );
  }

  /** The placement that gives a camera the present view of the stage. */
  viewpoint() {
    const { eye, world } = this.studio.stage;
    eye.updateMatrixWorld();
    const lens = world.matrix.clone().invert().multiply(eye.matrixWorld);
    return placementOf(lens.multiply(FROM_LENS.clone().invert()));
  }

  /** Looks through the selected camera, or else the shot's. A second call leaves the camera. */
  toggleCamera(): void {
    const { shot, selected } = this.studio.connection.latest.shot ?? {};
    const cameras = shot?.actors.flatMap(({ kind, id }) => (kind === "camera" ? id : [])) ?? [];
    const wanted = [selected, shot?.camera].find((id) => cameras.includes(id ?? -1)) ?? cameras[0];
    this.through.value = this.through.value ? undefined : wanted;
  }

  /** The nearest actor along a ray through the scene. */
  under(caster: Raycaster): Actor | undefined {
    const distanceTo = (actor: Actor) => {
      const model = this.modelOf(actor);
      if (!model?.object.visible) return Infinity;
      if (!(model instanceof Character))
        return caster.intersectObjects(meshesOf(model.object), false)[0]?.distance ?? Infinity;
      const reach = BODY * model.height;
      const near = model.joints
        .flatMap((_, at) => model.place(at) ?? [])
        .filter((one) => caster.ray.distanceToPoint(one) < reach);
      return Math.min(...near.map((one) => one.distanceTo(caster.ray.origin)));
    };
    const hits = (this.state?.shot.actors ?? []).map((actor) => ({
      actor,
      distance: distanceTo(actor),
    }));
    return hits
      .filter(({ distance }) => distance < Infinity)
      .sort((a, b) => a.distance - b.distance)[0]?.actor;
  }

  update(): void {
    const [{ connection, stage, character }, { state }] = [this.studio, this];
    const { pose, transport, timeline } = connection.latest;
    const actors = state?.shot.actors ?? [];
    const lead = actors.find(({ id, rig }) => id === state?.lead && rig === character.rig?.id);
    const isAlone = actors.filter(({ kind }) => kind === "character").length < 2;
    if (state) this.load(state, isAlone);
    if (lead) this.standOn(lead, isAlone);
    // While the lead is performed or posed, its live pose is newer than the shot's.
    const isWorked =
      actors.length < 2 ||
      transport?.showing === "live" ||
      transport?.layering?.armed.length ||
      timeline?.held.length;
    character.show((lead && (this.frozen || !isWorked) && this.poseOf(lead)) || pose);
    for (const model of character.object.children) model.visible = isAlone || !!lead;
    stage.world.visible = character.object.visible;
    for (const actor of actors) {
      const model = this.models.get(keyOf(actor));
      if (!model) continue;
      const isHidden =
        actor.kind === "camera" && (!stage.aids.visible || actor.id === this.through.value);
      model.object.visible = actor !== lead && !isHidden;
      matrixOf(actor.placement).decompose(
        model.object.position,
        model.object.quaternion,
        new Vector3(),
      );
      if (model.object.visible) model.show(this.poseOf(actor), actor, state?.shot.aspect ?? 1);
    }
    this.ready.value = actors.every((actor) => this.modelOf(actor));
    this.aim(actors, isAlone || !stage.world.visible);
  }

  private get state(): ShotState | undefined {
    return this.studio.connection.latest.shot;
  }

  private modelOf(actor: Actor): ActorModel | undefined {
    const { character } = this.studio;
    const isLead = actor.id === this.state?.lead && actor.rig === character.rig?.id;
    return isLead ? character : this.models.get(keyOf(actor));
  }

  /**
   * Loads new actors' models and frees old ones. Among several characters the lead gets a model
   * too, so that nothing vanishes when another becomes the lead.
   */
  private load({ shot, stored }: ShotState, isAlone: boolean): void {
    const { connection, stage } = this.studio;
    const wanted = new Map(shot.actors.map((actor) => [keyOf(actor), actor]));
    for (const [key, model] of this.models) {
      if (wanted.has(key) && !(isAlone && model instanceof Character)) continue;
      model?.dispose();
      model?.object.removeFromParent();
      this.models.delete(key);
    }
    for (const [key, actor] of wanted) {
      const isAtHand = actor.kind === "camera" || stored.includes(actor.rig);
      if (this.models.has(key) || !isAtHand || (isAlone && actor.kind === "character")) continue;
      this.models.set(key, undefined);
      const keep = (model: ActorModel) => {
        if (!this.models.has(key) || this.models.get(key)) return model.dispose();
        this.models.set(key, model);
        stage.world.add(Object.assign(model.object, { name: `Actor ${actor.id}` }));
      };
      modelOf(actor, connection).then(keep, (error) =>
        toast(`${actor.name} cannot be shown: ${reasonOf(error)}`),
      );
    }
  }

  /** Places the shot's space so that the lead stands at the scene's origin. */
  private standOn({ placement }: Actor, isAlone: boolean): void {
    const { stage, character } = this.studio;
    const { position, scale } = character.object;
    const world = new Matrix4().makeTranslation(position).scale(scale);
    const isRecast =
      isAlone && Math.abs(scale.x / stage.world.matrix.getMaxScaleOnAxis() - 1) > 1e-6;
    const keepView = !isRecast && !position.y && this.framed.startsWith(`${this.state?.shot.id} `);
    stage.setWorld(world.multiply(matrixOf(placement).invert()), keepView);
  }

  /** Frames the characters, and keeps the view on the camera that is looked through. */
  private aim(actors: Actor[], isAlone: boolean): void {
    const { stage } = this.studio;
    const characters = actors
      .map((one) => this.modelOf(one))
      .filter((one) => one instanceof Character);
    const bounds = new Box3();
    for (const one of characters) {
      const hips = one.place(hipsOf(one.rig)) ?? new Vector3();
      bounds.union(new Box3().setFromCenterAndSize(hips, new Vector3().setScalar(one.height)));
    }
    stage.cover(isAlone || bounds.isEmpty() ? undefined : bounds.getBoundingSphere(new Sphere()));
    const framed = `${this.state?.shot.id} ${characters.length}`;
    if (this.ready.value && actors.every((one) => this.poseOf(one)) && framed !== this.framed) {
      if (!isAlone || this.framed) stage.lookFrom(stage.azimuth);
      this.framed = framed;
    }
    const camera = stage.world.visible
      ? actors.find(({ id }) => id === this.through.value)
      : undefined;
    if (!camera) this.through.value = undefined;
    stage.lookThrough(
      camera && {
        matrix: this.placeOf(camera).multiply(FROM_LENS),
        fieldOfView: this.poseOf(camera)?.field_of_view || camera.field_of_view,
        aspect: this.state?.shot.aspect ?? 1,
        azimuth: camera.placement.heading + Math.PI,
      },
    );
  }
}

const keyOf = ({ id, rig }: Actor) => `${id} ${rig}`;
