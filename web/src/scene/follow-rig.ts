import type { Connection } from "../connection";
import type { Rig } from "../generated";
import { toast } from "../ui/toast";
import { reasonOf } from "../ui/words";
import type { Character } from "./character";

/** Keeps a character's model in step with the graph's rig, and calls `shown` after each load. */
export function followRig(
  character: Character,
  connection: Connection,
  shown?: (rig: Rig) => void,
) {
  const load = async (rig: Rig) => {
    try {
      if (await character.load(rig, connection.route("/character.glb"))) shown?.(rig);
    } catch (error) {
      toast(`${rig.name} cannot be shown: ${reasonOf(error)}`);
    }
  };
  connection.on("rig", load);
  if (connection.latest.rig) load(connection.latest.rig);
}
