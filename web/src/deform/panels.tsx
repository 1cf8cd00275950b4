import { useSignal } from "@preact/signals";
import { edit, latest } from "../editor";
import { MOST_HANDLES, type Services } from "../generated";
import { span } from "../timeline/playhead";
import {
  Button,
  Buttons,
  Choice,
  type Item,
  MenuButton,
  NumberField,
  Panel,
  Segments,
  Slider,
} from "../ui/controls";
import { exportBy } from "../ui/jobs";
import type { Option } from "../ui/menu";
import { Saved } from "../ui/status";
import { brush, setBrush } from "./brush";
import { handleColour, LAYER_COLOURS } from "./paint";
import { active, bend, deformation, deformer, handles, type Layer } from "./state";

type Export = Required<Services["mesh_deformer/export"]>;

const UPS = (["x", "y", "z", "-x", "-y", "-z"] as const).map(
  (axis): Option<typeof axis> => [axis, axis.toUpperCase().replace("-", "−")],
);
const FORMATS = (["own", "obj", "off", "ply", "stl", "glb"] as const).map(
  (one): Option<typeof one> => [one, one === "own" ? "As opened" : one.toUpperCase()],
);
const LAYERS: [Layer, string, string][] = [
  ["fixed", "Fixed", "Paint what stays still"],
  ["handle", "Handle", "Paint what moves as one piece with the active handle"],
  ["region", "Region", "Paint the only part that may bend, which is quicker to solve"],
  ["stiffness", "Stiffness", "Paint what bends less than the rest, or more"],
];

const paintWith = (layer: Layer) =>
  setBrush({ layer, tool: brush.value.tool === "move" ? "brush" : brush.value.tool });

/** The tool, what it paints, and the handles. */
export function ToolPanels() {
  const { tool, layer, erase, radius, stiffness } = brush.value;
  const numbers = Array.from({ length: MOST_HANDLES }, (_, at) => at + 1);
  const has = (handle: number) => handles.value.some(({ number }) => number === handle);
  const spare = numbers.find((one) => !has(one));
  const add = () => [
    bend("select", { handle: spare }),
    paintWith("handle"),
    setBrush({ erase: false }),
  ];
  return (
    <>
      <Panel title="Tool">
        <Segments
          bare
          label="Mesh tool"
          value={tool}
          set={(tool) => setBrush({ tool })}
          options={[
            ["move", "Move", "Drag a handle's knob to move it, and a ring to turn it (V)"],
            ["brush", "Brush", "Paint what is in front (B)"],
            ["box", "Box", "Paint all that is in a box, front and back (M)"],
          ]}
        />
        <div class="paints">
          {LAYERS.map(([one, label, title]) => (
            <Button
              key={one}
              title={title}
              style={`--side: ${one === "handle" ? handleColour(active.value) : LAYER_COLOURS[one]}`}
              on={one === layer && tool !== "move"}
              act={() => paintWith(one)}
            >
              <i class="dot" />
              {label}
            </Button>
          ))}
        </div>
        <Slider
          label="Brush size"
          range={[6, 120, 1]}
          value={radius}
          set={(radius) => setBrush({ radius })}
        />
        <Slider
          label="Stiffness"
          range={[-2, 3, 0.5]}
          words={(power) => `×${Number((10 ** power).toPrecision(1))}`}
          value={Math.log10(stiffness)}
          set={(power) => [setBrush({ stiffness: 10 ** power }), paintWith("stiffness")]}
        />
        <Buttons>
          <Button
            title="Remove paint. You can also hold Shift as you paint"
            on={erase}
            act={() => setBrush({ erase: !erase })}
          >
            Erase
          </Button>
          <Button
            title="Remove this paint from the whole mesh. Fixed and Handle are erased together"
            act={() => bend("paint", { layer, vertices: "all", erase: true })}
          >
            Erase all
          </Button>
        </Buttons>
      </Panel>
      <Panel
        title="Handles"
        aside={
          <Button title="Paint another handle" disabled={!spare} act={add}>
            New
          </Button>
        }
      >
        <div class="chips">
          {numbers
            .filter((one) => has(one) || one === active.value)
            .map((handle) => (
              <Button
                key={handle}
                label={`Handle ${handle}`}
                style={`--side: ${handleColour(handle)}`}
                on={handle === active.value}
                act={() => bend("select", { handle })}
              >
                {handle}
              </Button>
            ))}
        </div>
        <Buttons>
          <Button title="Put every handle back, at the playhead" act={() => bend("reset")}>
            Rest shape
          </Button>
          <Button title="Remove paint and keys. It can be undone" act={() => bend("clear")}>
            Start over
          </Button>
        </Buttons>
      </Panel>
    </>
  );
}

export function MeshPanel() {
  const [{ shown, doing }, mesh, others] = [
    deformer.value,
    deformation.value?.mesh,
    latest.deformation?.others ?? [],
  ];
  const [all, free] = [shown?.vertices, shown?.free].map((one) => one?.toLocaleString("en"));
  const kept = (command: "use_mesh" | "delete_mesh") =>
    others.map((one): Item => [one.name + one.suffix, () => edit(command, { mesh: one.digest })]);
  return (
    <Panel
      title="Mesh"
      aside={
        <Button title="Open a sample mesh to try. It can be undone" act={() => bend("open")}>
          Creature
        </Button>
      }
    >
      <h3>{mesh ? mesh.name + mesh.suffix : "None yet"}</h3>
      <small class="figures">
        {doing ? `${doing}…` : shown && `${all} vertices, ${free} free`}
      </small>
      <Choice
        label="Up axis"
        options={UPS}
        value={deformation.value?.up ?? "y"}
        set={(up) => bend("adjust", { up })}
      />
      <NumberField
        label="Length"
        unit="s"
        value={span.value[1]}
        set={(length) => bend("adjust", { length })}
      />
      {others.length > 0 && (
        <Buttons>
          <MenuButton items={kept("use_mesh")}>Go back to</MenuButton>
          <MenuButton items={kept("delete_mesh")}>Delete</MenuButton>
        </Buttons>
      )}
    </Panel>
  );
}

/** The paper's task of matching a target shape, with the time that it takes. */
export function TargetPanel() {
  const { trial, shown } = deformer.value;
  return (
    <Panel title="Target" aside={trial && <Button act={() => bend("clear_target")}>Remove</Button>}>
      {trial ? (
        <div class={trial.reached ? "score reached" : "score"}>
          <b>{trial.seconds.toFixed(1)} s</b>
          <small>
            {trial.reached ? "Reached" : `${Math.round(100 * (shown?.miss ?? 0))} cm off`}
          </small>
          <Button
            title="Start again from the rest shape, with the clock at 0"
            act={() => bend("reset")}
          >
            Again
          </Button>
        </div>
      ) : (
        <Buttons>
          <Button
            title="Keep this shape as yellow dots to aim for, and return the mesh to rest"
            act={() => bend("set_target")}
          >
            Use this shape
          </Button>
        </Buttons>
      )}
    </Panel>
  );
}

export function ExportPanel() {
  const [format, disabled] = [useSignal<Export["format"]>("own"), !deformer.value.shown];
  const save = (given: Partial<Export>) => exportBy("mesh_deformer/export", given);
  return (
    <Panel title="Export">
      <Buttons>
        <Choice
          bare
          label="Format"
          options={FORMATS}
          value={format.value}
          set={(one) => (format.value = one)}
        />
        <Button disabled={disabled} act={() => save({ format: format.value })}>
          Export shape
        </Button>
      </Buttons>
      <Buttons>
        <Button
          class="primary"
          title="Export a GLB that plays the keys. It needs at least two"
          disabled={disabled || (deformation.value?.keys.length ?? 0) < 2}
          act={() => save({ animation: true })}
        >
          Export animation
        </Button>
      </Buttons>
      <Saved />
    </Panel>
  );
}
