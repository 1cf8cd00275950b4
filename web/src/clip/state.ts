import { computed } from "@preact/signals";
import { type Arguments, latest } from "../editor";

export type ClipSettings = Required<Arguments<"adjust_clip">>;

// Each step of progress repeats the result, so views follow its revision and not the object.
const revision = computed(
  () => latest.clip?.result && `${latest.clip.revision} ${latest.clip.result.name}`,
);
const told = computed(() => latest.clip?.result);
export const clipResult = computed(() => (revision.value && told.peek()) || undefined);
export const clipSettings = computed(() => (latest.clip?.settings ?? {}) as ClipSettings);
