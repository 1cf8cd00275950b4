import { signal } from "@preact/signals";
import { Group } from "three";
import type { Mode, Studio } from "../mode";
import { hipsOf } from "../protocol";
import { Buttons, mount, Panel, Segments, Toggle } from "../ui/controls";
import { toast } from "../ui/toast";
import { refusal } from "../ui/words";
import { Ghost } from "./ghost";
import { LineOfAction } from "./line-of-action";
import { ReductionPanel } from "./panels";
import { clipResult } from "./state";

/** The mode in which a clip or a take is reduced to a few keys. */
export function clipMode(studio: Studio): Mode {
  const { connection, character, stage } = studio;
  const [ghost, line, original] = [new Ghost(studio), new LineOfAction(character), signal("Off")];
  const Compare = () => (
    <Panel>
      <Segments
        label="Original"
        options={["Off", "Over", "Beside"].map((one) => [one, one])}
        value={original.value}
        set={(one) => (original.value = one)}
      />
      <Buttons>
        <Toggle of={line} name="visible">
          Line of action
        </Toggle>
      </Buttons>
    </Panel>
  );
  let met: number | undefined;
  connection.on("clip", ({ revision, problem }) => {
    if (problem && met !== undefined && revision !== met) toast(refusal(problem));
    met = revision;
  });
  return {
    name: "clip",
    tools: [mount(<ReductionPanel />), mount(<Compare />)],
    dock: [],
    overlay: new Group().add(ghost, line),
    update(seconds) {
      Object.assign(ghost, {
        visible: original.value !== "Off",
        beside: original.value === "Beside",
      });
      line.weights = clipResult.value?.line_of_action ?? [];
      const hips = character.place(hipsOf(character.rig));
      const middle = hips?.sub(character.object.position).addScaledVector(ghost.apart, 0.5);
      if (middle && clipResult.value) stage.follow(middle, seconds);
      ghost.update();
      line.update();
    },
    leave: () => stage.goHome(),
  };
}
