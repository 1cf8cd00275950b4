// Written by `make generate`, from the declarations in Python. Do not edit it.

export type Declared =
  | Next
  | Call
  | Mouth
  | Camera
  | VirtualHands
  | VirtualHand
  | Gamepad
  | Headset
  | Place
  | TrackedHand
  | Controller
  | RoomState
  | SeenHands
  | SeenHand
  | SeenFace
  | PageGrab
  | Controls
  | FaceState
  | SchemeState
  | Scheme
  | Tie
  | Progress
  | Overview
  | Take
  | KeyMark
  | Stack
  | Layer
  | Posed
  | Correction
  | NamedClip
  | Transport
  | Layering
  | ShotState
  | Shot
  | Actor
  | Placement
  | Track
  | Strip
  | TakeSource
  | ClipSource
  | StoredFile
  | KeysSource
  | Constraint
  | Sound
  | ShotName
  | Finding
  | Jobs
  | Job
  | AudioTrack
  | ClipState
  | ClipResult
  | TimelineState
  | Held
  | Balance
  | Guides
  | Onion
  | Trail
  | Pointers
  | Pointer
  | DeformState
  | Shown
  | Handle
  | Trial
  | Kept
  | Deformation
  | MeshFile
  | MeshKey
  | Grip
  | Puppets
  | Options
  | NodeStatus
  | Device
  | Rig
  | MeshSource
  | Follower
  | FaceRig
  | Shape
  | CollisionShapes
  | Box
  | Joint
  | Pose
  | ShownActors
  | ShownActor
  | Hand
  | Tracked
  | Navigation
  | Sensor
  | Review
  | FileJoint
  | TrialMove
  | Reply
  | Sheet
  | Row
  | Curve
  | CurveKey
  | Thumbnail
  | PageMessage
  | Picks
  | States
  | Services;
export type PageMessage =
  Next | Call | Mouth | Camera | VirtualHands | Gamepad | Headset | SeenHands | SeenFace | PageGrab;

export interface Next {
  type: "next";
}
/**
 * A call of a node's command, or of its `set_parameters_atomically`.
 */
export interface Call {
  type: "call";
  id: number;
  service: string;
  arguments?: {
    [k: string]: any;
  };
}
/**
 * The visemes that the page finds in its microphone's sound, which stays in the page.
 */
export interface Mouth {
  type: "mouth";
  visemes: {
    [k: string]: number;
  };
}
export interface Camera {
  type: "camera";
  position: [number, number, number];
  forward: [number, number, number];
}
export interface VirtualHands {
  type: "hands";
  hands: VirtualHand[];
}
export interface VirtualHand {
  side: "left" | "right";
  position: [number, number, number];
  angles: [number, number, number];
  flexion: [number, number, number, number, number];
}
export interface Gamepad {
  type: "gamepad";
  axes: number[];
  buttons: number[];
}
/**
 * The page's message for each frame drawn in VR. No `head` means that it was taken off.
 */
export interface Headset {
  type: "headset";
  head?: Place | null;
  hands?: TrackedHand[];
  controllers?: Controller[];
  room?: RoomState;
  see_through?: boolean;
}
export interface Place {
  position: [number, number, number];
  rotation: [number, number, number, number];
}
export interface TrackedHand {
  side: "left" | "right";
  joints: [number, number, number][];
  rotation: [number, number, number, number];
}
export interface Controller {
  position: [number, number, number];
  rotation: [number, number, number, number];
  side: "left" | "right";
  axes: number[];
  buttons: (0 | 1)[];
}
/**
 * Where the room stands in the rig's world: position + scale * rotate(rotation, point).
 */
export interface RoomState {
  position: [number, number, number];
  heading: number;
  scale: number;
  busy: ("left" | "right")[];
  version?: 1;
}
export interface SeenHands {
  type: "seen_hands";
  width: number;
  height: number;
  hands: SeenHand[];
}
export interface SeenHand {
  rightness: number;
  points: [number, number, number][];
}
export interface SeenFace {
  type: "seen_face";
  points: [number, number, number][] | null;
  mirror?: boolean;
  rest?: boolean;
}
/**
 * A grab, of the joint with this index.
 */
export interface PageGrab {
  type: "grab";
  client: string;
  event: "down" | "move" | "up";
  joint: number;
  position: [number, number, number];
  rotation: [number, number, number, number];
  point?: [number, number, number] | null;
  control?: "" | "cancel" | "rotate";
  mesh?: boolean;
}
/**
 * Which hand and finger does what just now.
 */
export interface Controls {
  view: "back" | "front";
  body_hand: "left" | "right";
  fingers: {
    [k: string]: string;
  };
  move_fingers: boolean;
  move_body: boolean;
  version?: number;
  scheme: string;
  pace: number;
  turn: number;
  other_hand: string;
}
/**
 * The face controller's state, for the studio.
 */
export interface FaceState {
  held: {
    [k: string]: number;
  };
  expression: string;
  keys: string[];
  ties: {
    [k: string]: string;
  };
  blend_time: number;
  blinks: boolean;
  gaze: string;
  sources: string[];
  version?: 1;
}
/**
 * The scheme that is at work, and what an editor needs to know.
 */
export interface SchemeState {
  scheme: Scheme;
  text: string;
  joints: number[];
  choices: {
    [k: string]: boolean;
  };
  note: string;
  rig: number;
  bases: string[];
  version?: 1;
}
export interface Scheme {
  version?: 1;
  name: string;
  base: string;
  ties: Tie[];
}
/**
 * A link from one input of a hand or a device to one output of a joint.
 */
export interface Tie {
  source: string;
  input: string;
  joint: string;
  output: string;
  gain: number;
  limits: [number, number];
  bones: number;
  lag: number;
  optional: boolean;
}
export interface Progress {
  step: string;
  message: string;
  share: number;
  version?: number;
}
/**
 * The project's takes, settings, keys and layers, and what undo and redo would do.
 */
export interface Overview {
  path: string;
  takes: Take[];
  settings: {
    [k: string]: {
      [k: string]: any;
    };
  };
  undo: string;
  version?: 1;
  redo: string;
  keys: KeyMark[];
  stack: Stack;
  stepped: [number, string];
  posed: Posed[];
  schemes: {
    [k: string]: string;
  };
  corrections: Correction[];
  named_clips: NamedClip[];
}
export interface Take {
  id: number;
  name: string;
  created: string;
  rig: number;
  character: string;
  hands: number;
  start: number;
  end: number;
  trim: [number, number] | null;
  state: "recovered" | "whole";
  begins: number;
  listed: boolean;
  joints: number[];
}
/**
 * A key, as the timeline's ruler shows it.
 */
export interface KeyMark {
  frame: number;
  time: number;
  interpolation: string;
  whole: boolean;
}
/**
 * An actor's layers, from the bottom up.
 */
export interface Stack {
  rig: number | null;
  layers: Layer[];
  fps: number;
  begins: number;
}
/**
 * A summary of a track that is not of posed keys. Its frames count from the shot's start.
 */
export interface Layer {
  id: number;
  name: string;
  parts: string[];
  joints: number[];
  first: number;
  last: number;
  fade_in: number;
  fade_out: number;
  weight: number;
  muted: boolean;
  base: boolean;
}
/**
 * A character for which the selected actor has keys.
 */
export interface Posed {
  rig: number;
  character: string;
  keys: number;
  shown: boolean;
}
/**
 * A user's correction of the roles that were detected on a character.
 */
export interface Correction {
  original: number;
  rig: number;
  roles: string;
}
export interface NamedClip {
  id: number;
  name: string;
  shot: number;
  actor: number;
  start: number;
  end: number;
  loop: "left" | "no" | "right" | "whole";
  travel: "hips" | "none" | "root";
  tolerance: number;
}
/**
 * The state of recording and playback.
 */
export interface Transport {
  state: "counting" | "idle" | "paused" | "playing" | "recording";
  take: number | null;
  seconds: number;
  count_in: number;
  automatic: boolean;
  problem: string;
  version?: 1;
  speed: number;
  layering: Layering | null;
  showing: "clip" | "live" | "shot" | "take";
  playhead: number;
  running: boolean;
  loading: boolean;
  span: [number, number];
}
/**
 * What is armed for recording over the shot. Times are seconds from the shot's start.
 */
export interface Layering {
  playhead: number;
  offered: string[];
  armed: string[];
  punch: [number, number] | null;
  fade: number;
  loading: boolean;
  joints: number[];
}
/**
 * The open shot, with what is selected in it and what cannot be played.
 */
export interface ShotState {
  shot: Shot;
  end: number;
  shots: ShotName[];
  selected: number | null;
  lead: number | null;
  strip: number | null;
  keys: number | null;
  stored: number[];
  loading: number[];
  problems: {
    [k: string]: string;
  };
  links: {
    [k: string]: string;
  };
  version?: 1;
  findings: {
    [k: string]: Finding[];
  };
}
export interface Shot {
  id: number;
  name: string;
  actors: Actor[];
  fps: number;
  start: number;
  length: number;
  sound: Sound | null;
  camera: number | null;
  aspect: number;
}
/**
 * A character, a prop or a camera in a shot.
 */
export interface Actor {
  id: number;
  name: string;
  kind: "camera" | "character" | "prop";
  rig: number;
  placement: Placement;
  scale: number;
  field_of_view: number;
  tracks: Track[];
  constraints: Constraint[];
  former: [number, number[]][];
}
/**
 * A position in metres, and radians of roll about x, then pitch about y and heading about z.
 */
export interface Placement {
  x: number;
  y: number;
  z: number;
  heading: number;
  pitch: number;
  roll: number;
}
/**
 * A row of strips that overrides, or adds to, the tracks below on some parts of an actor.
 */
export interface Track {
  id: number;
  name: string;
  strips: Strip[];
  parts: string[];
  additive: boolean;
  weight: number;
  muted: boolean;
  solo: boolean;
  hold: boolean;
  kind: "base" | "keys" | "layer";
}
/**
 * A range of a take, a clip or keys, placed in time on a track.
 */
export interface Strip {
  id: number;
  name: string;
  source: TakeSource | ClipSource | KeysSource;
  length: number;
  first: number;
  last: number;
  start: number;
  speed: number;
  repeats: number;
  skip: number;
  mirror: boolean;
  fade_in: number;
  fade_out: number;
  follows: boolean;
  placement: Placement;
  reduced: Strip | null;
  flattened: Track[];
}
export interface TakeSource {
  type: "take";
  take: number;
}
/**
 * A file, with the clip settings that say how it is read and retargeted.
 */
export interface ClipSource {
  type: "clip";
  file: StoredFile;
  clip: string;
  units: string;
  up: string;
  t_pose: string;
  clip_roles: string;
  root: string;
  contacts: string;
}
/**
 * A user's file, of which the project keeps a copy under `key`.
 */
export interface StoredFile {
  name: string;
  key: string;
  path: string;
}
/**
 * A timeline of keys, which the project keeps under `key`.
 */
export interface KeysSource {
  type: "keys";
  key: string;
}
/**
 * Makes an actor follow a target: all of it for `hold`, and one `part` for the other kinds.
 */
export interface Constraint {
  id: number;
  kind: "gaze" | "hold" | "look_at" | "reach";
  target: number;
  part: string;
  target_part: string;
  start: number;
  end: number | null;
  fade: number;
  weight: number;
  snap: boolean;
  offset: [number, number, number];
  head: number;
  seed: number;
}
/**
 * A shot's audio, which begins `offset` seconds into it.
 */
export interface Sound {
  file: StoredFile;
  checksum: number;
  offset: number;
  volume: number;
}
export interface ShotName {
  id: number;
  name: string;
}
/**
 * A fault in a motion, and how to mend it.
 */
export interface Finding {
  kind:
    | "floor_penetration"
    | "foot_slide"
    | "jitter"
    | "knee_pop"
    | "limb_through_trunk"
    | "off_balance";
  start: number;
  end: number;
  part: string;
  size: number;
  unit: "degrees" | "mm";
  tool: "offset" | "plant" | "smooth";
  arguments: {
    [k: string]: string | number;
  };
}
export interface Jobs {
  jobs: Job[];
  version?: 1;
}
export interface Job {
  id: string;
  title: string;
  state: "cancelled" | "done" | "failed" | "running";
  share: number;
  message: string;
  output: string;
}
/**
 * The open shot's audio.
 */
export interface AudioTrack {
  name: string;
  id: number;
  offset: number;
  volume: number;
  version?: 1;
  lead: number;
}
/**
 * The open clip, and the progress of the job that works on it.
 */
export interface ClipState {
  state: "closed" | "ready" | "working";
  revision: number;
  share: number;
  problem: string;
  take: number | null;
  settings: {
    [k: string]: any;
  };
  result: ClipResult | null;
  version?: 1;
}
/**
 * The open clip after retargeting and key reduction.
 */
export interface ClipResult {
  name: string;
  rig: number;
  clips: string[];
  duration: number;
  report: {
    [k: string]: any;
  };
  curve: number[];
  contacts: {
    [k: string]: [number, number][];
  };
  line_of_action: number[][][];
}
export interface TimelineState {
  mode: "deform" | "perform" | "pose";
  on_stage: boolean;
  rig: number | null;
  fps: number;
  length: number;
  frame: number;
  playing: boolean;
  loop: boolean;
  floor_lock: boolean;
  key_selected: boolean;
  selected: number[];
  pinned: number[];
  held: Held[];
  copied: boolean;
  whole_body: boolean;
  selected_keys: number[];
  balance: Balance | null;
  parts: string[];
  library: number;
  version?: 1;
}
export interface Held {
  client: string;
  joint: number;
}
export interface Balance {
  centre: [number, number, number];
  support: [number, number, number][];
  outside: number;
}
export interface Guides {
  rig: number | null;
  before: Onion[];
  after: Onion[];
  paths: Trail[];
  version?: 1;
}
/**
 * An onion skin: the pose at a nearby key.
 */
export interface Onion {
  frame: number;
  joints: number[];
}
/**
 * A joint's motion path.
 */
export interface Trail {
  joint: number;
  frames: number[];
  points: [number, number, number][];
}
export interface Pointers {
  rig: number | null;
  hands: Pointer[];
  version?: 1;
}
export interface Pointer {
  side: "left" | "right";
  joints: ([number, number, number] | null)[];
  point: [number, number, number];
  closed: number;
  joint: number | null;
  spot: [number, number, number] | null;
  holding: boolean;
  lost: boolean;
}
export interface DeformState {
  shown: Shown | null;
  doing: string;
  handles: Handle[];
  active: number;
  seconds: number;
  playing: boolean;
  trial: Trial | null;
  export: Job | null;
  hands: Pointer[];
  problem: string;
  version?: 1;
}
/**
 * The solver's latest shape, and where its files are.
 */
export interface Shown {
  folder: string;
  mesh: string;
  vertices: number;
  free: number;
  shape: number;
  target: number;
  miss: number;
  settled: boolean;
}
export interface Handle {
  number: number;
  position: [number, number, number];
  rotation: [number, number, number, number];
  held: boolean;
}
/**
 * An attempt to reach the target.
 */
export interface Trial {
  close: boolean;
  seconds: number;
  reached: boolean;
}
/**
 * What keyframe_recorder has stored, as it tells mesh_deformer.
 */
export interface Kept {
  deformation: Deformation | null;
  edit: string;
  deforming: boolean;
  project: string;
  version?: 1;
  others: MeshFile[];
}
/**
 * The stored form of a bent mesh: its file, its paint, its keys and any target shape.
 */
export interface Deformation {
  mesh: MeshFile;
  up: "-x" | "-y" | "-z" | "x" | "y" | "z";
  marks: string;
  keys: MeshKey[];
  length: number;
  eased: boolean;
  target: {
    [k: string]: Grip;
  } | null;
  version?: 1;
}
export interface MeshFile {
  name: string;
  suffix: string;
  digest: string;
}
/**
 * Every handle's move on one frame.
 */
export interface MeshKey {
  frame: number;
  grips: {
    [k: string]: Grip;
  };
}
/**
 * A handle's rigid move from rest: a rotation about the origin, and then a translation.
 *
 * The sign of the quaternion `turn` tells three quarters of a turn from a quarter turn back.
 */
export interface Grip {
  turn: [number, number, number, number];
  shift: [number, number, number];
}
export interface Puppets {
  own: string;
  all: string[];
}
export interface Options {
  virtualHands: boolean;
}
export interface NodeStatus {
  name: string;
  level: number;
  message: string;
  values: {
    [k: string]: string;
  };
}
export interface Device {
  on: boolean;
  working: boolean | null;
  message: string;
}
/**
 * A rig as it is published and stored.
 */
export interface Rig {
  version?: 1;
  id: number;
  name: string;
  mesh: MeshSource;
  bulk: CollisionShapes;
  joints: Joint[];
  problem: string;
}
/**
 * Where a rig's mesh is, and how the nodes of that file follow the rig's joints.
 */
export interface MeshSource {
  path: string;
  nodes: number[];
  placement: number[][];
  followers: Follower[];
  springs: number[];
  face: FaceRig | null;
}
/**
 * A node that moves rigidly with `joint`, and may roll about the bone to `end` or aim along it.
 *
 * web/src/scene/binding.ts and formats/rig_motion.py both implement this.
 */
export interface Follower {
  node: number;
  joint: number;
  end?: number;
  own?: number;
  onward?: number;
  pivot?: number;
}
/**
 * A character's shapes, and the channels that drive them.
 */
export interface FaceRig {
  shapes: {
    [k: string]: Shape;
  };
  links: {
    [k: string]: {
      [k: string]: number;
    };
  };
  eye_turn: number;
}
/**
 * One of a character's expressions or morph targets. With no morphs, it turns a bone.
 */
export interface Shape {
  morphs: [number, number, number][];
  binary: boolean;
  plain: boolean;
}
/**
 * What keeps a character's limbs out of its body, and its body above the floor.
 */
export interface CollisionShapes {
  trunk: Box;
  head: Box;
  left_foot: Box;
  arm_radius: number;
  hull: [number, number[]][];
  heel: [number, number];
}
/**
 * An axis-aligned box in the world, in the rest pose. `half` is half of its size.
 */
export interface Box {
  centre: [number, number, number];
  half: [number, number, number];
}
export interface Joint {
  name: string;
  parent: number;
  role: string | null;
  translation: [number, number, number];
  rotation: [number, number, number, number];
}
/**
 * Seven numbers a joint: world position, then local rotation.
 */
export interface Pose {
  rig: number;
  joints: number[];
  original?: Pose;
  face?: {
    [k: string]: number;
  };
}
export interface ShownActors {
  seconds: number;
  actors: {
    [k: string]: ShownActor;
  };
}
/**
 * An actor's pose, as in `ShownPose`, in the frame of the actor's placement.
 */
export interface ShownActor {
  rig: number;
  joints: number[];
  field_of_view: number;
  face: {
    [k: string]: number;
  };
}
/**
 * A hand for the page to draw. Whatever the sensor does not give is null.
 */
export interface Hand {
  side: "left" | "right";
  joints: [number | null, number | null, number | null][];
  rotation: [number, number, number, number];
  flexion: (number | null)[];
  settled: number;
  withdrawing: boolean;
}
/**
 * A head or a controller in the room, pointing along its own x.
 */
export interface Tracked {
  stamp: number;
  position: [number, number, number];
  rotation: [number, number, number, number];
}
/**
 * A request to move the viewer: from -1 to 1 along and about each of its own axes.
 */
export interface Navigation {
  linear: [number, number, number];
  angular: [number, number, number];
}
/**
 * A hand tracker that is not the headset's own. It looks along its z.
 */
export interface Sensor {
  place: Place | null;
}
/**
 * What the role editor shows: the joints, the roles found, any doubts, and trial moves.
 */
export interface Review {
  joints: FileJoint[];
  picks: {
    [k: string]: string;
  };
  written: string;
  file: string;
  roles: {
    [k: string]: number;
  };
  doubts: {
    [k: string]: string;
  };
  problem: string;
  needs_a_look: boolean;
  rig: Rig | null;
  moves: TrialMove[];
}
export interface FileJoint {
  name: string;
  parent: number;
  position: [number, number, number];
  twin: number;
}
export interface TrialMove {
  name: string;
  roles: string[];
  poses: number[][];
}
/**
 * The reply to a `Call`, with either a result or an error.
 */
export interface Reply {
  id: number;
  revision: number;
  result?: string;
  error?: string;
}
/**
 * The rows, keys and curves of a strip that are in view.
 *
 * For a take or a clip, a frame is a second.
 */
export interface Sheet {
  strip: number;
  rig: number;
  fps: number;
  rows: Row[];
  keys: {
    [k: string]: number[];
  };
  curves: Curve[];
}
/**
 * A row of the dope sheet: a part, or one of its channels.
 */
export interface Row {
  name: string;
  title: string;
  parent: string;
  kind: "part" | "position" | "rotation" | "value";
  joint: number | null;
}
export interface Curve {
  name: string;
  unit: string;
  frames: number[];
  values: number[];
  keys: CurveKey[];
}
export interface CurveKey {
  frame: number;
  value: number;
  tangent: string;
  into: number | null;
  out_of: number | null;
}
export interface Thumbnail {
  name: string;
  strokes: [number, number, number, number, number][];
}
export interface Picks {
  [k: string]: string;
}
export interface States {
  controls: Controls;
  face: FaceState;
  scheme: SchemeState;
  calibration: Progress;
  project: Overview;
  transport: Transport;
  shot: ShotState;
  jobs: Jobs;
  audio: AudioTrack;
  clip: ClipState;
  timeline: TimelineState;
  guides: Guides;
  pointers: Pointers;
  deform: DeformState;
  deformation: Kept;
  puppets: Puppets;
  options: Options;
  nodes: {
    [k: string]: NodeStatus;
  };
  devices: {
    [k: string]: Device;
  };
  rig: Rig;
  pose: Pose;
  shot_poses: ShownActors;
  hands: Hand[];
  strings: [number, number, number][];
  balance: [number, number, number][];
  worn: boolean;
  head: Tracked | null;
  room: RoomState;
  navigation: Navigation | null;
  sensor: Sensor | null;
  recentrings: number;
}
export interface Services {
  "hand_identifier/calibrate": Record<string, never>;
  "hand_identifier/cancel_calibration": Record<string, never>;
  "puppet_mapper/recentre": Record<string, never>;
  "puppet_mapper/use_scheme": {
    name?: string;
    text?: string;
  };
  "balance_controller/use_style": {
    style?: string;
  };
  "ik_solver/use_mannequin": Record<string, never>;
  "keyframe_recorder/record": Record<string, never>;
  "keyframe_recorder/stop": Record<string, never>;
  "keyframe_recorder/play": {
    take?: string;
    actor?: string;
    at?: number;
    paused?: boolean;
    loop?: boolean;
  };
  "keyframe_recorder/rename": {
    take?: string;
    name?: string;
  };
  "keyframe_recorder/trim": {
    take?: string;
    start?: number;
    end?: number;
  };
  "keyframe_recorder/delete": {
    take?: string;
  };
  "keyframe_recorder/export": {
    in_place?: boolean;
    travel?: "hips" | "root";
    name?: string;
    only?: boolean;
    fps?: number;
    take?: string;
  };
  "keyframe_recorder/solve": {
    take?: string;
    actor?: string;
  };
  "keyframe_recorder/join": {
    blend?: number;
    find?: boolean;
    takes?: string | (string | number)[];
  };
  "keyframe_recorder/cycle": {
    blend?: number;
    find?: boolean;
    in_place?: boolean;
    shortest?: number;
    foot?: "auto" | "left" | "right";
    take?: string;
  };
  "keyframe_recorder/undo": Record<string, never>;
  "keyframe_recorder/redo": Record<string, never>;
  "keyframe_recorder/compact": Record<string, never>;
  "keyframe_recorder/cancel": {
    job?: string;
  };
  "keyframe_recorder/correct_roles": {
    actor?: string;
    roles?: string;
  };
  "keyframe_recorder/open_audio": {
    offset?: number;
    volume?: number;
  };
  "keyframe_recorder/adjust_audio": {
    offset?: number;
    volume?: number;
  };
  "keyframe_recorder/remove_audio": Record<string, never>;
  "keyframe_recorder/sample": {
    fps?: number;
  };
  "keyframe_recorder/open_clip": {
    clip?: string;
    units?: "auto" | "m" | "cm" | "mm" | "dm" | "in" | "ft" | "cmu";
    up?: "auto" | "y" | "z" | "x" | "-y" | "-z" | "-x";
    t_pose?: "auto" | "drop" | "keep";
    clip_roles?: string;
    tolerance?: number;
    method?: "optimal" | "mutual-information" | "line-of-action";
    curves?: "linear" | "cubic";
    per_part?: boolean;
    format?: "glb" | "gltf" | "bvh" | "fbx" | "vrma";
    fps?: number;
    root?: "auto" | "clip" | "contacts";
    contacts?: string;
    take?: string;
    actor?: string;
  };
  "keyframe_recorder/adjust_clip": {
    clip?: string;
    units?: "auto" | "m" | "cm" | "mm" | "dm" | "in" | "ft" | "cmu";
    up?: "auto" | "y" | "z" | "x" | "-y" | "-z" | "-x";
    t_pose?: "auto" | "drop" | "keep";
    clip_roles?: string;
    tolerance?: number;
    method?: "optimal" | "mutual-information" | "line-of-action";
    curves?: "linear" | "cubic";
    per_part?: boolean;
    format?: "glb" | "gltf" | "bvh" | "fbx" | "vrma";
    fps?: number;
    root?: "auto" | "clip" | "contacts";
    contacts?: string;
  };
  "keyframe_recorder/play_clip": {
    at?: number;
    paused?: boolean;
  };
  "keyframe_recorder/export_clip": {
    kind?: "keys" | "picture" | "contacts";
    name?: string;
    only?: boolean;
    travel?: "hips" | "root";
  };
  "keyframe_recorder/timeline/load": {
    fps?: number;
  };
  "keyframe_recorder/layers/open": Record<string, never>;
  "keyframe_recorder/layers/arm": {
    actor?: string;
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/layers/punch": {
    start?: number;
    end?: number;
    fade?: number;
  };
  "keyframe_recorder/layers/play": {
    at?: number;
    paused?: boolean;
    speed?: number;
  };
  "keyframe_recorder/layers/base": {
    actor?: string;
    take?: string;
  };
  "keyframe_recorder/layers/adjust": {
    actor?: string;
    layer?: string;
    name?: string;
    mute?: "true" | "false" | "keep";
    weight?: number;
    place?: number;
  };
  "keyframe_recorder/layers/delete": {
    actor?: string;
    layer?: string;
  };
  "keyframe_recorder/layers/clear": Record<string, never>;
  "keyframe_recorder/layers/flatten": Record<string, never>;
  "keyframe_recorder/layers/export": {
    in_place?: boolean;
    travel?: "hips" | "root";
    name?: string;
    only?: boolean;
    fps?: number;
    actor?: string;
  };
  "keyframe_recorder/timeline/play": Record<string, never>;
  "keyframe_recorder/timeline/pause": Record<string, never>;
  "keyframe_recorder/timeline/next_key": Record<string, never>;
  "keyframe_recorder/timeline/previous_key": Record<string, never>;
  "keyframe_recorder/timeline/seek": {
    actor?: string;
    frame?: number;
    seconds?: number;
  };
  "keyframe_recorder/timeline/select": {
    actor?: string;
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/select_keys": {
    actor?: string;
    frames?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/drag": {
    actor?: string;
    part?: string;
    x?: number;
    y?: number;
    z?: number;
    roll?: number;
    pitch?: number;
    yaw?: number;
    alone?: boolean;
  };
  "keyframe_recorder/timeline/key": {
    actor?: string;
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/pin": {
    actor?: string;
    parts?: string | (string | number)[];
    pinned?: boolean;
  };
  "keyframe_recorder/timeline/reset": {
    actor?: string;
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/mirror": {
    actor?: string;
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/copy": Record<string, never>;
  "keyframe_recorder/timeline/paste": {
    actor?: string;
    parts?: string | (string | number)[];
    flipped?: boolean;
  };
  "keyframe_recorder/timeline/tween": {
    actor?: string;
    parts?: string | (string | number)[];
    preview?: boolean;
    amount?: number;
  };
  "keyframe_recorder/timeline/clear": Record<string, never>;
  "keyframe_recorder/timeline/delete_keys": {
    actor?: string;
    frames?: string | (string | number)[];
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/move_keys": {
    actor?: string;
    frames?: string | (string | number)[];
    by?: number;
    copy?: boolean;
  };
  "keyframe_recorder/timeline/interpolate": {
    actor?: string;
    frames?: string | (string | number)[];
    kind?: "stepped" | "linear" | "eased";
  };
  "keyframe_recorder/timeline/length": {
    actor?: string;
    seconds?: number;
    stretch?: boolean;
  };
  "keyframe_recorder/timeline/rate": {
    actor?: string;
    fps?: number;
  };
  "keyframe_recorder/timeline/fingers": {
    actor?: string;
    side?: "auto" | "left" | "right" | "both";
    delay?: number;
    cancel?: boolean;
  };
  "keyframe_recorder/timeline/export": {
    in_place?: boolean;
    travel?: "hips" | "root";
    name?: string;
    only?: boolean;
    actor?: string;
    format?: "glb" | "gltf" | "bvh" | "fbx" | "vrma";
  };
  "keyframe_recorder/curves/read": {
    actor?: string;
    strip?: string;
    curves?: string;
    rows?: string;
    start?: number;
    end?: number;
    points?: number;
    handles?: string;
  };
  "keyframe_recorder/curves/move": {
    actor?: string;
    keys?: string;
    preview?: boolean;
    by?: number;
    stretch?: number;
    about?: number;
    add?: number;
    scale?: number;
    level?: number;
    copy?: boolean;
  };
  "keyframe_recorder/curves/delete": {
    actor?: string;
    keys?: string;
  };
  "keyframe_recorder/curves/key": {
    actor?: string;
    keys?: string;
  };
  "keyframe_recorder/curves/tangents": {
    actor?: string;
    keys?: string;
    kind?: "auto" | "flat" | "free" | "linear" | "stepped";
  };
  "keyframe_recorder/curves/handles": {
    actor?: string;
    preview?: boolean;
    curve?: string;
    frame?: number;
    into?: number;
    out_of?: number;
  };
  "keyframe_recorder/poses/save": {
    actor?: string;
    name?: string;
  };
  "keyframe_recorder/poses/apply": {
    pose?: string;
    actor?: string;
    parts?: string | (string | number)[];
    preview?: boolean;
    amount?: number;
    flipped?: boolean;
  };
  "keyframe_recorder/poses/rename": {
    pose?: string;
    name?: string;
  };
  "keyframe_recorder/poses/delete": {
    pose?: string;
  };
  "keyframe_recorder/poses/list": Record<string, never>;
  "keyframe_recorder/shot/open": Record<string, never>;
  "keyframe_recorder/shot/play": {
    at?: number;
    speed?: number;
  };
  "keyframe_recorder/shot/pause": Record<string, never>;
  "keyframe_recorder/shot/seek": {
    seconds?: number;
    frame?: number;
  };
  "keyframe_recorder/shot/select": {
    actor?: string;
    strip?: string;
  };
  "keyframe_recorder/shot/discard": Record<string, never>;
  "keyframe_recorder/shot/export": {
    in_place?: boolean;
    travel?: "hips" | "root";
    name?: string;
    only?: boolean;
    fps?: number;
    actor?: string;
    format?: "glb" | "gltf" | "bvh" | "fbx" | "vrma";
  };
  "keyframe_recorder/shot/new": {
    name?: string;
  };
  "keyframe_recorder/shot/duplicate": {
    name?: string;
  };
  "keyframe_recorder/shot/switch": {
    shot?: string;
  };
  "keyframe_recorder/shot/delete": {
    shot?: string;
  };
  "keyframe_recorder/shot/adjust": {
    preview?: boolean;
    name?: string;
    fps?: number;
    start?: number;
    length?: number;
    camera?: string;
    aspect?: number;
  };
  "keyframe_recorder/shot/add_actor": {
    name?: string;
    kind?: "auto" | "character" | "prop" | "camera";
    roles?: string;
    like?: string;
    x?: number;
    y?: number;
    z?: number;
    heading?: number;
    pitch?: number;
    roll?: number;
    field_of_view?: number;
  };
  "keyframe_recorder/shot/rename_actor": {
    actor?: string;
    name?: string;
  };
  "keyframe_recorder/shot/delete_actor": {
    actor?: string;
  };
  "keyframe_recorder/shot/place": {
    actor?: string;
    x?: number;
    y?: number;
    z?: number;
    heading?: number;
    pitch?: number;
    roll?: number;
    preview?: boolean;
    field_of_view?: number;
    scale?: number;
    key?: boolean;
  };
  "keyframe_recorder/shot/link": {
    actor?: string;
    puppet?: string;
  };
  "keyframe_recorder/shot/add_track": {
    actor?: string;
    name?: string;
    parts?: string | (string | number)[];
    additive?: boolean;
  };
  "keyframe_recorder/shot/add_keys": {
    actor?: string;
    additive?: boolean;
  };
  "keyframe_recorder/shot/adjust_track": {
    actor?: string;
    track?: string;
    name?: string;
    parts?: string | (string | number)[];
    additive?: boolean;
    preview?: boolean;
    mute?: boolean;
    solo?: boolean;
    weight?: number;
    hold?: boolean;
    place?: number;
  };
  "keyframe_recorder/shot/delete_track": {
    actor?: string;
    track?: string;
  };
  "keyframe_recorder/shot/add_strip": {
    actor?: string;
    take?: string;
    start?: number;
    track?: string;
    root?: "auto" | "clip" | "contacts";
    clip?: string;
    units?: "auto" | "m" | "cm" | "mm" | "dm" | "in" | "ft" | "cmu";
    up?: "auto" | "y" | "z" | "x" | "-y" | "-z" | "-x";
    t_pose?: "auto" | "drop" | "keep";
    clip_roles?: string;
  };
  "keyframe_recorder/shot/adjust_strip": {
    actor?: string;
    strip?: string;
    preview?: boolean;
    name?: string;
    track?: string;
    start?: number;
    first?: number;
    last?: number;
    speed?: number;
    repeats?: number;
    skip?: number;
    mirror?: boolean;
    fade_in?: number;
    fade_out?: number;
    follows?: boolean;
    x?: number;
    y?: number;
    heading?: number;
  };
  "keyframe_recorder/shot/split_strip": {
    actor?: string;
    strip?: string;
    at?: number;
  };
  "keyframe_recorder/shot/duplicate_strip": {
    actor?: string;
    strip?: string;
  };
  "keyframe_recorder/shot/delete_strip": {
    actor?: string;
    strip?: string;
  };
  "keyframe_recorder/shot/reduce": {
    actor?: string;
    strip?: string;
    tolerance?: number;
    per_part?: boolean;
  };
  "keyframe_recorder/shot/flatten": {
    actor?: string;
  };
  "keyframe_recorder/shot/restore": {
    actor?: string;
    strip?: string;
  };
  "keyframe_recorder/shot/hold": {
    actor?: string;
    start?: number;
    end?: number;
    fade?: number;
    prop?: string;
    part?: string;
    snap?: boolean;
  };
  "keyframe_recorder/shot/put_down": {
    prop?: string;
    at?: number;
  };
  "keyframe_recorder/shot/reach": {
    actor?: string;
    start?: number;
    end?: number;
    fade?: number;
    target?: string;
    target_part?: string;
    x?: number;
    y?: number;
    z?: number;
    part?: string;
    snap?: boolean;
  };
  "keyframe_recorder/shot/look_at": {
    actor?: string;
    start?: number;
    end?: number;
    fade?: number;
    target?: string;
    target_part?: string;
    x?: number;
    y?: number;
    z?: number;
  };
  "keyframe_recorder/shot/gaze": {
    actor?: string;
    start?: number;
    end?: number;
    fade?: number;
    target?: string;
    target_part?: string;
    x?: number;
    y?: number;
    z?: number;
    head?: number;
    seed?: number;
  };
  "keyframe_recorder/shot/adjust_constraint": {
    constraint?: number;
    preview?: boolean;
    start?: number;
    end?: number;
    fade?: number;
    weight?: number;
    snap?: boolean;
    head?: number;
    seed?: number;
  };
  "keyframe_recorder/shot/delete_constraint": {
    constraint?: number;
  };
  "keyframe_recorder/shot/key_face": {
    actor?: string;
    preview?: boolean;
    values?: string | (string | number)[];
    at?: number;
  };
  "keyframe_recorder/shot/lip_sync": {
    actor?: string;
    start?: number;
    end?: number;
  };
  "keyframe_recorder/shot/clean/offset": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    move?: string | (string | number)[];
    rotate?: string | (string | number)[];
  };
  "keyframe_recorder/shot/clean/smooth": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    cutoff?: number;
  };
  "keyframe_recorder/shot/clean/retime": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    stretch?: number;
    speed?: string | (string | number)[];
  };
  "keyframe_recorder/shot/clean/reverse": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
  };
  "keyframe_recorder/shot/clean/mirror": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
  };
  "keyframe_recorder/shot/clean/exaggerate": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    amount?: number;
  };
  "keyframe_recorder/shot/clean/overlap": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    lag?: number;
  };
  "keyframe_recorder/shot/clean/plant": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
  };
  "keyframe_recorder/shot/clean/physics": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
    parts?: string | (string | number)[];
    ease?: number;
    gravity?: number;
  };
  "keyframe_recorder/shot/clean/trim": {
    actor?: string;
    strip?: string;
    start?: number;
    end?: number;
  };
  "keyframe_recorder/shot/check": {
    actor?: string;
    strip?: string;
  };
  "keyframe_recorder/clips/add": {
    name?: string;
    start?: number;
    end?: number;
    loop?: "no" | "whole" | "left" | "right";
    travel?: "root" | "hips" | "none";
    tolerance?: number;
    actor?: string;
  };
  "keyframe_recorder/clips/adjust": {
    actor?: string;
    clip?: string;
    name?: string;
    start?: number;
    end?: number;
    loop?: "no" | "whole" | "left" | "right";
    travel?: "root" | "hips" | "none";
    tolerance?: number;
  };
  "keyframe_recorder/clips/delete": {
    actor?: string;
    clip?: string;
  };
  "keyframe_recorder/clips/export": {
    format?: "glb" | "gltf" | "fbx" | "vrma";
    each?: boolean;
    fps?: number;
    curves?: "linear" | "cubic";
    only?: boolean;
    actor?: string;
  };
  "keyframe_recorder/blender/curves": {
    what?: "take" | "keys" | "shot";
    take?: string;
  };
  "keyframe_recorder/blender/add_action": Record<string, never>;
  "keyframe_recorder/use_mesh": {
    mesh?: string;
  };
  "keyframe_recorder/delete_mesh": {
    mesh?: string;
  };
  "mesh_deformer/open": Record<string, never>;
  "mesh_deformer/select": {
    handle?: number;
  };
  "mesh_deformer/export": {
    name?: string;
    only?: boolean;
    format?: "own" | "obj" | "off" | "ply" | "stl" | "glb";
    animation?: boolean;
  };
  "mesh_deformer/cancel": {
    job?: string;
  };
  "mesh_deformer/paint": {
    handle?: number;
    layer?: "fixed" | "handle" | "region" | "stiffness";
    vertices?: string | (string | number)[];
    box?: string | (string | number)[];
    mask?: string;
    stiffness?: number;
    erase?: boolean;
  };
  "mesh_deformer/drag": {
    handle?: number;
    x?: number;
    y?: number;
    z?: number;
    roll?: number;
    pitch?: number;
    yaw?: number;
  };
  "mesh_deformer/release": Record<string, never>;
  "mesh_deformer/play": Record<string, never>;
  "mesh_deformer/pause": Record<string, never>;
  "mesh_deformer/seek": {
    seconds?: number;
  };
  "mesh_deformer/key": Record<string, never>;
  "mesh_deformer/reset": Record<string, never>;
  "mesh_deformer/delete_key": Record<string, never>;
  "mesh_deformer/move_key": {
    seconds?: number;
    to?: number;
  };
  "mesh_deformer/adjust": {
    up?: "same" | "x" | "y" | "z" | "-x" | "-y" | "-z";
    length?: number;
    curves?: "same" | "eased" | "linear";
  };
  "mesh_deformer/clear": Record<string, never>;
  "mesh_deformer/set_target": Record<string, never>;
  "mesh_deformer/clear_target": Record<string, never>;
  "face_controller/hold": {
    values?: string | (string | number)[];
  };
  "face_controller/relax": Record<string, never>;
  "face_controller/trigger": {
    channel?: string;
  };
  "face_controller/tie": {
    channel?: string;
    finger?:
      | "left thumb"
      | "left index"
      | "left middle"
      | "left ring"
      | "left little"
      | "right thumb"
      | "right index"
      | "right middle"
      | "right ring"
      | "right little";
  };
  "face_controller/bind_key": {
    channel?: string;
    key?: number;
  };
  "renderer/recentre": Record<string, never>;
  "renderer/use_device": {
    device?:
      "leap" | "leap_ws" | "openvr" | "wiimote" | "demo" | "webcam" | "recording" | "wiimote_log";
    on?: boolean;
  };
  "renderer/check_devices": Record<string, never>;
  "hand_identifier/set_parameters_atomically": {
    labelling?: "assignment" | "greedy";
    flexion_measure?: "angle" | "height";
    settle_time?: number;
    withdrawal_speed?: number;
    filter?: "one_euro" | "moving_average" | "none";
    average_frames?: number;
    cutoff?: number;
    responsiveness?: number;
  };
  "puppet_mapper/set_parameters_atomically": {
    left_handed?: boolean;
    view?: "camera" | "front" | "back";
    fingers?: boolean;
    move_body?: boolean;
    pace?: number;
    turn?: number;
    other_hand?: "arms" | "style" | "stride" | "bounce" | "lean" | "swing" | "stance";
    body_scale?: number;
    arm_scale?: number;
    turn_scale?: number;
    foot_lift?: number;
    head_roll?: number;
    head_pitch?: number;
    head_yaw?: number;
    trunk_roll?: number;
    trunk_pitch?: number;
    trunk_yaw?: number;
  };
  "balance_controller/set_parameters_atomically": {
    track_time?: number;
    relax_time?: number;
    pelvis_speed?: number;
    foot_speed?: number;
    hand_speed?: number;
    turn_speed?: number;
    whole_body?: boolean;
    stride?: number;
    bounce?: number;
    lean?: number;
    swing?: number;
    stance?: number;
    seed?: number;
    follow_through?: number;
    breathing?: number;
  };
  "keyframe_recorder/set_parameters_atomically": {
    mode?: "perform" | "pose" | "deform";
    floor_lock?: boolean;
    whole_body?: boolean;
    key_selected?: boolean;
    loop?: boolean;
    count_in?: number;
    automatic?: boolean;
    leave_time?: number;
    from_mark?: boolean;
    record_button?: number;
  };
  "mesh_deformer/set_parameters_atomically": {
    close?: number;
    span?: number;
  };
  "face_controller/set_parameters_atomically": {
    blend_time?: number;
    blinks?: boolean;
    gaze?: "none" | "camera" | "left hand" | "right hand";
    head_follows?: number;
    face_seed?: number;
  };
  "renderer/set_parameters_atomically": {
    other_puppets?: boolean;
  };
}
export const MESH_FPS = 24;
export const MOST_HANDLES = 8;
