import { computed } from "@preact/signals";
import { call, latest } from "../editor";
import type { DeformState, Services } from "../generated";
import type { CommandOf } from "../protocol";

type Command = CommandOf<"mesh_deformer">;
export type Layer = NonNullable<Services["mesh_deformer/paint"]["layer"]>;

export const deformer = computed<Partial<DeformState>>(() => latest.deform ?? {});
export const handles = computed(() => deformer.value.handles ?? []);
export const active = computed(() => deformer.value.active ?? 1);
export const deformation = computed(() => latest.deformation?.deformation ?? undefined);

export const bend = <C extends Command>(command: C, given?: Services[`mesh_deformer/${C}`]) =>
  call(`mesh_deformer/${command}`, given);
