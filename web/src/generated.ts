// Written by `make generate`, from the declarations in Python. Do not edit it.

export type Declared =
  | Next
  | Call
  | Camera
  | VirtualHands
  | VirtualHand
  | Gamepad
  | Headset
  | Place
  | TrackedHand
  | Controller
  | RoomState
  | Hold
  | Controls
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
  | Transport
  | Layering
  | Jobs
  | Job
  | AudioTrack
  | OpenClip
  | ClipResult
  | TimelineState
  | Held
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
  | Sculpture
  | MeshFile
  | Key
  | Grip
  | Puppets
  | Options
  | NodeStatus
  | Rig
  | MeshSource
  | Follower
  | Bulk
  | Box
  | Joint
  | Pose
  | Hand
  | Tracked
  | Navigation
  | Sensor
  | Review
  | FileJoint
  | TrialMove
  | Reply
  | PageMessage
  | Picks
  | States
  | Services;
export type PageMessage = Next | Call | Camera | VirtualHands | Gamepad | Headset | Hold;

export interface Next {
  type: "next";
}
/**
 * Of a node's command, or of its `set_parameters_atomically`.
 */
export interface Call {
  type: "call";
  id: number;
  service: string;
  arguments?: {
    [k: string]: any;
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
 * Sent for each frame drawn. With no head, it has been taken off.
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
/**
 * A grab, of the joint with this index.
 */
export interface Hold {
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
  state: "deleted" | "recording" | "recovered" | "whole";
  begins: number;
}
export interface KeyMark {
  frame: number;
  time: number;
  interpolation: string;
  whole: boolean;
}
export interface Stack {
  rig: number | null;
  layers: Layer[];
  fps: number;
  begins: number;
}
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
 * A character for which the project has keys.
 */
export interface Posed {
  rig: number;
  character: string;
  keys: number;
  shown: boolean;
}
export interface Correction {
  original: number;
  rig: number;
  roles: string;
}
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
}
/**
 * While the layers have the stage. Times are seconds.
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
export interface AudioTrack {
  name: string;
  id: number;
  offset: number;
  volume: number;
  version?: 1;
  lead: number;
}
export interface OpenClip {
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
 * The clip as it plays.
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
  version?: 1;
}
export interface Held {
  client: string;
  joint: number;
}
export interface Guides {
  rig: number | null;
  before: Onion[];
  after: Onion[];
  paths: Trail[];
  version?: 1;
}
export interface Onion {
  frame: number;
  joints: number[];
}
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
 * The shape that is in the solver's folder.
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
 * From the recorder.
 */
export interface Kept {
  sculpture: Sculpture | null;
  edit: string;
  deforming: boolean;
  project: string;
  version?: 1;
  others: MeshFile[];
}
export interface Sculpture {
  mesh: MeshFile;
  up: "-x" | "-y" | "-z" | "x" | "y" | "z";
  marks: string;
  keys: Key[];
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
export interface Key {
  frame: number;
  grips: {
    [k: string]: Grip;
  };
}
/**
 * A handle's move from rest. The sign of `turn` tells three quarters from a quarter back.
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
export interface Rig {
  version?: 1;
  id: number;
  name: string;
  mesh: MeshSource;
  bulk: Bulk;
  joints: Joint[];
  problem: string;
}
export interface MeshSource {
  path: string;
  nodes: number[];
  placement: number[][];
  followers: Follower[];
  springs: number[];
}
/**
 * It keeps its place on the joint, but for a turn about or onto the bone from there to `end`.
 *
 * web/src/scene/binding.ts and formats/rig_motion.py both place it.
 */
export interface Follower {
  node: number;
  joint: number;
  end?: number;
  own?: number;
  onward?: number;
  pivot?: number;
}
export interface Bulk {
  trunk: Box;
  head: Box;
  left_foot: Box;
  arm_radius: number;
  hull: [number, number[]][];
  heel: [number, number];
}
/**
 * In the world, at rest.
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
}
/**
 * What the sensor does not give is null.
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
 * A wish to move, from -1 to 1 along and about the viewer's own axes.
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
 * It has a result or an error.
 */
export interface Reply {
  id: number;
  revision: number;
  result?: string;
  error?: string;
}
export interface Picks {
  [k: string]: string;
}
export interface States {
  controls: Controls;
  scheme: SchemeState;
  calibration: Progress;
  project: Overview;
  transport: Transport;
  jobs: Jobs;
  audio: AudioTrack;
  clip: OpenClip;
  timeline: TimelineState;
  guides: Guides;
  pointers: Pointers;
  deform: DeformState;
  sculpture: Kept;
  puppets: Puppets;
  options: Options;
  nodes: {
    [k: string]: NodeStatus;
  };
  rig: Rig;
  pose: Pose;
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
    name?: string;
    only?: boolean;
    fps?: number;
    take?: string;
  };
  "keyframe_recorder/solve": {
    take?: string;
  };
  "keyframe_recorder/cancel": {
    job?: string;
  };
  "keyframe_recorder/undo": Record<string, never>;
  "keyframe_recorder/redo": Record<string, never>;
  "keyframe_recorder/timeline/load": {
    fps?: number;
  };
  "keyframe_recorder/timeline/export": {
    in_place?: boolean;
    name?: string;
    only?: boolean;
    format?: "glb" | "gltf" | "bvh" | "fbx";
  };
  "keyframe_recorder/correct_roles": {
    roles?: string;
  };
  "keyframe_recorder/use_mesh": {
    mesh?: string;
  };
  "keyframe_recorder/delete_mesh": {
    mesh?: string;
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
    take?: string;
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
    format?: "glb" | "gltf" | "bvh" | "fbx";
    fps?: number;
    root?: "auto" | "clip" | "contacts";
    contacts?: string;
    take?: string;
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
    format?: "glb" | "gltf" | "bvh" | "fbx";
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
  };
  "keyframe_recorder/layers/open": Record<string, never>;
  "keyframe_recorder/layers/arm": {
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
    take?: string;
  };
  "keyframe_recorder/layers/adjust": {
    layer?: string;
    name?: string;
    mute?: "true" | "false" | "keep";
    weight?: number;
    place?: number;
  };
  "keyframe_recorder/layers/delete": {
    layer?: string;
  };
  "keyframe_recorder/layers/clear": Record<string, never>;
  "keyframe_recorder/layers/flatten": Record<string, never>;
  "keyframe_recorder/layers/export": {
    in_place?: boolean;
    name?: string;
    only?: boolean;
    fps?: number;
  };
  "keyframe_recorder/timeline/play": Record<string, never>;
  "keyframe_recorder/timeline/pause": Record<string, never>;
  "keyframe_recorder/timeline/next_key": Record<string, never>;
  "keyframe_recorder/timeline/previous_key": Record<string, never>;
  "keyframe_recorder/timeline/seek": {
    frame?: number;
    seconds?: number;
  };
  "keyframe_recorder/timeline/select": {
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/drag": {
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
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/pin": {
    parts?: string | (string | number)[];
    pinned?: boolean;
  };
  "keyframe_recorder/timeline/reset": {
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/mirror": {
    parts?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/copy": Record<string, never>;
  "keyframe_recorder/timeline/paste": {
    parts?: string | (string | number)[];
    flipped?: boolean;
  };
  "keyframe_recorder/timeline/clear": Record<string, never>;
  "keyframe_recorder/timeline/delete_keys": {
    frames?: string | (string | number)[];
  };
  "keyframe_recorder/timeline/move_keys": {
    frames?: string | (string | number)[];
    by?: number;
    copy?: boolean;
  };
  "keyframe_recorder/timeline/interpolate": {
    frames?: string | (string | number)[];
    kind?: "stepped" | "linear" | "eased";
  };
  "keyframe_recorder/timeline/length": {
    seconds?: number;
    stretch?: boolean;
  };
  "keyframe_recorder/timeline/rate": {
    fps?: number;
  };
  "keyframe_recorder/timeline/fingers": {
    side?: "auto" | "left" | "right" | "both";
    delay?: number;
    cancel?: boolean;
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
}
export const MESH_FPS = 24;
export const MOST_HANDLES = 8;
