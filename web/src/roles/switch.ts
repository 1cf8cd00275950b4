// Whether this tab has the role editor open. It closes when anything else needs the stage.
import { computed, effect, signal } from "@preact/signals";
import { clipOpen, connection, edit, latest, recording, showing, tool } from "../editor";
import { sent } from "../ui/files";
import { toast } from "../ui/toast";
import { reviewOf } from "./draft";

const OPEN = "editing roles"; // so that a reload comes back to it

const wanted = signal(sessionStorage.getItem(OPEN) === "true");
const isShown = computed(
  () => showing.value !== "live" && !(showing.value === "shot" && tool.value === "pose"),
);
const busy = computed(() => isShown.value || recording.value || clipOpen.value);

export const hasRoles = computed(() => Boolean(latest.rig && latest.rig.mesh.path !== "mannequin"));
export const editingRoles = computed(() => wanted.value && hasRoles.value && !busy.value);

export async function editRoles(open: boolean): Promise<void> {
  if (open && (recording.value || (busy.value && !(await edit("stop"))))) return;
  wanted.value = open;
}

effect(() => sessionStorage.setItem(OPEN, `${wanted.value}`));
effect(() => {
  if (busy.value || (latest.rig && !hasRoles.value)) wanted.value = false;
});

// When an opened file becomes the character and its roles are in doubt, offer the editor.
connection.on("rig", async (rig) => {
  if (!sent.value.includes(rig.name)) return;
  sent.value = [];
  const review = await reviewOf(connection, null).catch(() => undefined);
  if (!review?.needs_a_look || latest.rig?.id !== rig.id) return;
  if (busy.value) toast(`Some roles of ${rig.name} are in doubt. Press Roles to look at them`);
  else editRoles(true);
});
