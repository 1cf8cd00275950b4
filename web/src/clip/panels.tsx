import { clipOpen, edit, editShot, latest, set } from "../editor";
import { CARRIERS, Naming } from "../inspector/export";
import { jointWords } from "../strings/words";
import { seek, span } from "../timeline/playhead";
import { Button, Buttons, Choice, Hint, Note, Panel, Row, Slider } from "../ui/controls";
import { useForm } from "../ui/dialog";
import { exportWith } from "../ui/jobs";
import { numbers, type Option } from "../ui/menu";
import { count, rounded } from "../ui/words";
import { type ClipSettings, clipResult, clipSettings } from "./state";

const AUTO: Option = ["auto", "Automatic"];
const HINTS: Record<string, string> = {
  linear: "Every program plays linear keys within the tolerance.",
  cubic:
    "Cubic curves need fewer keys. From a GLB, Blender needs our extension to play them exactly, and some engines do not.",
  bvh: "BVH has no keys, so the curves are written on every frame.",
  vrma: "A humanoid's motion and face for any VRM, with linear keys.",
};
const plain = (values: string): Option[] => values.split(" ").map((value) => [value, value]);
const millimetres = (value: number) => value.toFixed(value < 100 ? 1 : 0);

const Setting = ({
  name,
  ...rest
}: {
  name: keyof ClipSettings;
  label: string;
  options: Option<string | number>[];
}) => (
  <Choice
    {...rest}
    value={clipSettings.value[name]}
    set={(value) => edit("adjust_clip", { [name]: value })}
  />
);

/** The tolerance, the method, and the report of what they give. */
export function ReductionPanel() {
  if (!clipOpen.value) return null;
  const [{ report } = { report: undefined }, working] = [
    clipResult.value,
    latest.clip?.state === "working",
  ];
  const tolerance = (power: number) => Number((10 ** power).toPrecision(2));
  const performOver = async () => (await set({ mode: "perform" })) && edit("layers/base");
  return (
    <Panel id="keys">
      <div class="headline">
        <b>{report ? count(report.keys, "key") : "Opening…"}</b>
        {working ? (
          <progress value={latest.clip?.share} />
        ) : (
          report && `from ${count(report.frames, "frame")}`
        )}
      </div>
      <Slider
        label="Tolerance"
        title="How far any joint may stray. More gives fewer keys"
        range={[-0.3, 2, 0.01]}
        words={(power) => `${tolerance(power)} mm`}
        value={Math.log10(clipSettings.value.tolerance || (report?.tolerance_mm ?? 10))}
        set={(power) => edit("adjust_clip", { tolerance: tolerance(power) })}
      />
      {clipSettings.value.tolerance > 0 && (
        <Button
          class="link"
          title="Choose the tolerance automatically: 10 mm, or less for a small motion"
          act={() => edit("adjust_clip", { tolerance: 0 })}
        >
          Suit it to the motion
        </Button>
      )}
      <Setting
        name="method"
        label="Method"
        options={[
          ["optimal", "Fewest keys"],
          ["mutual-information", "Mutual information"],
          ["line-of-action", "Line of action"],
        ]}
      />
      {report && (
        <>
          <Row label="Worst error">{millimetres(report.worst_error_mm)} mm</Row>
          <Row label="Where">
            <Button
              class="link"
              title="Go to that moment"
              act={() => seek(span.value[0] + report.worst_time)}
            >
              <span>{jointWords(report.worst_joint, latest.rig)}</span>,{" "}
              {report.worst_time.toFixed(2)} s
            </Button>
          </Row>
          {report.foot_slide_after_mm !== undefined && (
            <Row
              label="Foot slide"
              title="How far a planted foot slides, before and after reducing"
            >
              {millimetres(report.foot_slide_before_mm)} → {millimetres(report.foot_slide_after_mm)}{" "}
              mm
            </Row>
          )}
          <Note>{report.warning}</Note>
          <Buttons>
            <Button
              title="Add the clip as a strip of the selected actor"
              act={() => editShot("shot/add_strip")}
            >
              Add to shot
            </Button>
            <Button
              title="Open the keys in Pose, with fitted curves between them"
              act={() => edit("timeline/load", { fps: clipSettings.value.fps })}
            >
              Edit keys
            </Button>
          </Buttons>
          <Buttons>
            <Button title="Play this clip while you record some parts again" act={performOver}>
              Perform over it
            </Button>
          </Buttons>
        </>
      )}
    </Panel>
  );
}

export const ClipPanels = () => (
  <>
    <SourcePanel />
    <ExportPanel />
  </>
);

/** Which clip is open, how it was read, and ways to read it otherwise. */
function SourcePanel() {
  const close = <Button icon="close" label="Close the clip" act={() => edit("stop")} />;
  if (!clipResult.value) return <Panel id="source" title="Clip" aside={close} />;
  const { name, duration, report, clips } = clipResult.value;
  // A clip is chosen by name, or by number if its name repeats. The first one is the default.
  const options = clips.map(
    (one, at): Option => [at ? (clips.indexOf(one) < at ? `${at + 1}` : one) : "", one],
  );
  const facts = [
    `Units: ${report.units}`,
    `Up: ${report.up}`,
    report.t_pose && "Calibration T-pose dropped",
    report.root && `Root ${report.root}`,
  ];
  // Leave out the note that lists the clips, since the drop-down list shows them.
  const notes: string[] = report.notes.filter(
    (note: string) => !note.startsWith(`It has ${clips.length} clips`),
  );
  return (
    <Panel id="source" title="Clip" aside={close}>
      <h3 title={name}>{name}</h3>
      <small>
        {duration.toFixed(1)} s at {rounded(report.fps)} fps
      </small>
      {clips.length > 1 && <Setting name="clip" label="Clip" options={options} />}
      {notes.map((note) => (
        <Note key={note}>{note}</Note>
      ))}
      {latest.clip?.take === null && (
        <>
          <Hint>{facts.filter(Boolean).join(" · ")}</Hint>
          <details>
            <summary>Read it differently</summary>
            <Setting
              name="units"
              label="Units"
              options={[AUTO, ...plain("m dm cm mm in ft cmu")]}
            />
            <Setting name="up" label="Up axis" options={[AUTO, ...plain("x y z -x -y -z")]} />
            <Setting
              name="t_pose"
              label="First frame"
              options={[AUTO, ["drop", "A T-pose: drop it"], ["keep", "Motion: keep it"]]}
            />
            <Setting
              name="root"
              label="Root"
              options={[AUTO, ["clip", "From the clip"], ["contacts", "From the contacts"]]}
            />
          </details>
        </>
      )}
    </Panel>
  );
}

/** The export's settings. They affect the keys too, so the stage plays what would be exported. */
function ExportPanel() {
  const [{ format, curves }, [naming, field]] = [
    clipSettings.value,
    useForm({ name: "", only: false, travel: "hips" as "hips" | "root" }),
  ];
  if (!clipResult.value) return null;
  return (
    <Panel title="Export">
      <Setting
        name="format"
        label="Format"
        options={["glb", "bvh", "fbx", "vrma"].map((one) => [one, one.toUpperCase()])}
      />
      <Setting
        name="fps"
        label="Frame rate"
        options={[[0, "The clip's own"], ...numbers([24, 25, 30, 50, 60, 120], " fps")]}
      />
      {format !== "vrma" && (
        <Setting
          name="curves"
          label="Curves"
          options={[
            ["linear", "Linear"],
            ["cubic", "Cubic"],
          ]}
        />
      )}
      {format !== "bvh" && <Naming name={field("name")} only={field("only")} />}
      {format !== "vrma" && <Choice label="Travel" options={CARRIERS} {...field("travel")} />}
      <Hint>{HINTS[format] ?? HINTS[curves]}</Hint>
      <Buttons>
        <Button
          class="primary"
          act={() =>
            exportWith("export_clip", {
              kind: "keys",
              ...naming,
              ...(format === "vrma" && { travel: "hips" }),
            })
          }
        >
          Export {format.toUpperCase()}
        </Button>
        <Button
          title="Download the key poses as a PNG"
          act={() => exportWith("export_clip", { kind: "picture" })}
        >
          Picture
        </Button>
      </Buttons>
    </Panel>
  );
}
