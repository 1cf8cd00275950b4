"""A small synthetic file of each kind that is read, with the ways to damage it and to read it."""

import asyncio
import gzip
import io
import json
import random
import struct
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import aiohttp
import c3d
import h5py
import msgspec
import numpy as np
from pythonosc.osc_message_builder import build_msg

from hand_puppet_nodes.bags.reader import decoded, open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.bags.salvage import salvage
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.devices import leap_socket
from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.wiimote import session
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.formats import vmc_face
from hand_puppet_nodes.formats.audio import decode_audio, read_audio
from hand_puppet_nodes.formats.blender import read_request
from hand_puppet_nodes.formats.calibration import read_calibration
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.contact_file import read_contacts
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.gamepad_file import read_bindings
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.formats.handles_file import read_handles
from hand_puppet_nodes.formats.imu_log import read_imu_log
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.formats.meshes import read_mesh, reshaped
from hand_puppet_nodes.formats.props import is_character, load_prop, triangles_of
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.formats.vrma import face_of
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.marionette.stance import measure_stance
from hand_puppet_nodes.performance.marionette.walking.gait import measure_build
from hand_puppet_nodes.performance.marionette.walking.style import LEARNT, POINTS, style_table
from hand_puppet_nodes.performance.strings.scheme_file import read_scheme
from hand_puppet_nodes.pipeline.blender.actions import write_actions
from hand_puppet_nodes.pipeline.blender.armature import TO_BLENDER
from hand_puppet_nodes.pipeline.blender.live import LivePoses
from hand_puppet_nodes.pipeline.blender.takes import take_of_action
from hand_puppet_nodes.pipeline.shot_export import evaluator_of
from hand_puppet_nodes.pipeline.summaries import summarise
from hand_puppet_nodes.pipeline.takes import take_footage, take_inputs
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.posing.key import Tangent
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import keep_character
from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.launch_file import read_launch_file
from hand_puppet_nodes.shot.model import Actor, Constraint, Placement, ShotModel, Strip, Track
from hand_puppet_nodes.shot.rigs import CAMERA
from hand_puppet_nodes.shot.takes import NO_HANDS
from tests.support.bags import write_hands
from tests.support.bvh import about_x, body_text
from tests.support.commands import saved
from tests.support.compression import with_draco, with_meshopt
from tests.support.data import ROOT, character
from tests.support.members import standing, written
from tests.support.meshes import bar
from tests.support.mutation import (
    in_bytes,
    in_database,
    in_field,
    in_glb,
    in_json,
    in_words,
    in_work,
    in_yaml,
)
from tests.support.props import add_texture, block, furnished_room
from tests.support.shots import add_take, beeps, gliding
from tests.support.wiimote import CALIBRATION, gyro_bytes

TEXT = (in_words, in_words, in_bytes)
YAML, JSON = (*TEXT, in_yaml, in_yaml), (*TEXT, in_json, in_field)
GLB, DATABASE = (in_bytes, *[in_glb] * 5), (in_bytes, *[in_database] * 4)


@dataclass(frozen=True)
class Sample:
    content: bytes
    damages: tuple
    read: Callable[[Path], list]  # gives those of its numbers that must be finite
    rounds: int = 25  # of damage, in a quick test

    def damaged(self, seed):
        chance = random.Random(seed)
        return chance.choice(self.damages)(self.content, chance)


def samples(folder):
    """By file name."""
    makers = (_clips, _props, _meshes, _tables, _recordings, _settings, _stores, _shots, _messages)
    return {name: sample for make in makers for name, sample in make(folder)}


def body_gltf(folder):
    """A nodding body, with a skinned triangle on its hips, and VRM roles of both versions."""
    (folder / "body.bvh").write_text(_body_text())
    export(open_footage(folder / "body.bvh", Reading()).footage, folder / "body.glb")
    gltf = read_gltf(folder / "body.glb")
    columns = {
        "POSITION": np.eye(3, dtype="<f4") / 10,
        "NORMAL": np.eye(3, dtype="<f4"),
        "TEXCOORD_0": np.eye(3, 2, dtype="<f4"),
        "JOINTS_0": np.zeros((3, 4), "u1"),
        "WEIGHTS_0": np.tile(np.eye(1, 4, dtype="<f4"), (3, 1)),
    }
    attributes = {name: gltf.add_accessor(values) for name, values in columns.items()}
    primitive = {"attributes": attributes, "indices": gltf.add_accessor(np.arange(3, dtype="u1"))}
    primitive["material"] = gltf.add("materials", {"name": "skin"})
    mesh = {"mesh": gltf.add("meshes", {"primitives": [primitive]}), "skin": 0}
    gltf.tree["scenes"][0]["nodes"].append(gltf.add("nodes", mesh))
    gltf.tree["extensions"] = {
        "VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 0}}}},
        "VRM": {"humanoid": {"humanBones": [{"bone": "leftUpperLeg", "node": 1}]}},
    }
    return gltf


def _faced_gltf(folder):
    """That body with a texture, and a morph target that has expressions and cubic keys."""
    gltf = body_gltf(folder)
    tree, node = gltf.tree, len(gltf.tree["nodes"]) - 1
    texture = {"index": add_texture(gltf, "red")}
    tree["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": texture}
    places = {"bufferView": gltf.add_view(b"\1"), "componentType": 5121}
    offsets = {"bufferView": gltf.add_view(np.full(3, 0.01, "<f4").tobytes())}
    target = {"count": 3, "type": "VEC3", "componentType": 5126}
    target["sparse"] = {"count": 1, "indices": places, "values": offsets}
    tree["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.add("accessors", target)}]
    tree["meshes"][0] |= {"weights": [0.1], "extras": {"targetNames": ["jawOpen"]}}
    happy = {
        "morphTargetBinds": [{"node": node, "index": 0, "weight": 1}],
        "overrideMouth": "block",
    }
    tree["extensions"]["VRMC_vrm"] |= {"expressions": {"preset": {"happy": happy}}}
    blink = {"presetName": "blink", "binds": [{"mesh": 0, "index": 0, "weight": 50}]}
    tree["extensions"]["VRM"] |= {"blendShapeMaster": {"blendShapeGroups": [blink]}}
    animation, times = tree["animations"][0], gltf.add_accessor(np.array([0, 1 / 30], "<f4"))
    weights = gltf.add_accessor(np.array([0, 0, 1, 1, 1, 0], "<f4"))
    channel = {"sampler": len(animation["samplers"]), "target": {"node": node, "path": "weights"}}
    animation["channels"].append(channel)
    animation["samplers"].append(
        {"input": times, "output": weights, "interpolation": "CUBICSPLINE"}
    )
    return gltf


def _body_text():
    return body_text(np.tile((0, 0.92, 0), (3, 1)), {"Head": about_x([0, 10, 20])})


def _clips(folder):
    def as_clip(path):
        footage = open_footage(path, Reading()).footage
        for suffix in (".glb", ".bvh", ".fbx") if footage.motion.duration < 10 else ():
            with concerning(path):
                export(footage, folder / f"out{suffix}")
        face = face_of(footage, footage.motion.times)
        return [footage.motion.times, footage.motion.world, *face.values()]

    def as_character(path):
        loaded = load_character(str(path))
        skeleton, weights = loaded.rig.skeleton, loaded.rig.face.weights({"happy": 1, "blink": 1})
        return [skeleton.positions, skeleton.rotations, loaded.skin.points, [*weights.values()]]

    gltf, fbx = body_gltf(folder), folder / "body.fbx"
    yield "clip.bvh", Sample(_body_text().encode(), TEXT, as_clip, 10)
    yield "character.bvh", Sample(_body_text().encode(), TEXT, as_character, 10)
    yield "clip.glb", Sample(gltf.to_glb(), GLB, as_clip, 15)
    export(open_footage(saved(folder / "body.glb", gltf.to_glb()), Reading()).footage, fbx)
    yield "clip.fbx", Sample(fbx.read_bytes(), (in_bytes,), as_clip, 2)
    yield "character.vrm", Sample(gltf.to_glb(), GLB, as_character)
    yield "character.gltf", Sample(gltf.to_text(), JSON, as_character)
    faced = _faced_gltf(folder).to_glb()
    yield "face.vrm", Sample(faced, GLB, as_character, 10)
    yield "face.glb", Sample(faced, GLB, as_clip, 10)
    opened = open_footage(saved(folder / "faced.glb", faced), Reading())
    export(replace(opened.footage, roles=opened.roles), vrma := folder / "body.vrma")
    yield "clip.vrma", Sample(vrma.read_bytes(), GLB, as_clip, 10)


def _props(_):
    def read(path):
        is_character(str(path))
        member = standing("Prop", str(path))
        with concerning(path):
            for suffix in (".glb", ".fbx"):
                written([member], suffix)
            return [triangles_of(member.gltf)]

    ktx2 = block()
    picture = (ROOT / "tests/formats/samples/red_over_blue_etc1s.ktx2").read_bytes()
    ktx2.add("images", {"bufferView": ktx2.add_view(picture), "mimeType": "image/ktx2"})
    ktx2.add("textures", {"extensions": {"KHR_texture_basisu": {"source": 0}}})
    packed = {"draco": with_draco(block()), "meshopt": with_meshopt(block()), "ktx2": ktx2}
    yield "prop.glb", Sample(furnished_room().to_glb(), GLB, read)
    for name, gltf in packed.items():
        yield f"{name}.glb", Sample(gltf.to_glb(), (in_bytes, in_glb), read, 15)


def _meshes(_):
    def read(path):
        mesh = read_mesh(path)
        rotations = np.tile(np.eye(3), (len(mesh.vertices), 1, 1))
        for suffix in {path.suffix, ".glb"}:
            with concerning(path):
                reshaped(mesh, mesh.vertices, rotations, suffix)
        return [mesh.vertices, 0 if mesh.uvs is None else mesh.uvs]

    mesh = replace(bar(2), uvs=np.linspace(0, 1, 32).reshape(16, 2))
    for suffix, damages in {".ply": TEXT, ".stl": (in_bytes,), ".glb": GLB}.items():
        yield f"mesh{suffix}", Sample(reshaped(mesh, mesh.vertices, None, suffix), damages, read)
    corners = ("0 0 0", "1 0 0", "0 1 0")
    fields = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    texts = {
        "mesh.obj": "".join(f"v {at}\n" for at in corners)
        + "vt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 -1//1",
        "mesh.off": "STNOFF\n3 1 0\n" + "".join(f"{at} 0 0 1 0 1\n" for at in corners) + "3 0 1 2",
        "text.stl": "solid\nfacet\n" + "".join(f"vertex {at}\n" for at in corners) + "endsolid\n",
        "binary.ply": f"ply\nformat binary_big_endian 1.0\nelement vertex 3\n{fields}"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n",
    }
    numbers = np.tile(np.eye(3, dtype=">f4"), 2).tobytes() + struct.pack(">B3i", 3, 0, 1, 2)
    for name, text in texts.items():
        yield name, Sample(text.encode() + numbers * (name == "binary.ply"), TEXT, read)


def _tables(_):
    def markers(path):
        take = read_markers(path, 100)
        return [take.rate, take.points[~np.isnan(take.points)]]

    def log(path):
        read = read_imu_log(path)
        return [read.times, read.spins, read.accelerations]

    rows = "".join(f"{n + 1},{n / 100},1{n},20,30,40,5{n},60\n" for n in range(5))
    trc = "PathFileType,4\nDataRate,Units\n100,mm\nFrame#,Time,A,,,B\n,,X1,Y1,Z1,X2,Y2,Z2\n"
    headings = "n,Time,Speed Yaw,Speed Pitch,Speed Roll,Acc X,Acc Y,Acc Z\n"
    yield "markers.trc", Sample((trc + rows).replace(",", "\t").encode(), TEXT, markers)
    table = f"frame,time,a x,a y,a z,b x,b y,b z\n{rows}"
    yield "markers.csv", Sample(table.encode(), TEXT, markers)
    yield "wiimote.csv", Sample((headings + rows).encode(), TEXT, log)
    exports = {
        "vicon.csv": f"Trajectories\n100\n,,S:A,,,S:B\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm\n{rows}",
        "motive.csv": "Format Version,1.23,Length Units,Millimeters\n\n,Type,"
        f"{','.join(['Marker'] * 6)}\n,Name,A,A,A,B,B,B\n,ID\nFrame,Time,X,Y,Z,X,Y,Z\n{rows}",
        "qualisys.tsv": f"FREQUENCY,100\nMARKER_NAMES,A,B\n{rows}".replace(",", "\t"),
    }
    for name, text in exports.items():
        yield name, Sample(text.encode(), TEXT, markers)
    with h5py.File(content := io.BytesIO(), "w") as hdf5:
        hdf5.update(imu_gyr=np.eye(3), imu_acc=np.eye(3))
        hdf5.attrs["sampling_rate"] = 100.0
    yield "imu.h5", Sample(content.getvalue(), (in_bytes,), log)
    writer, file = c3d.Writer(point_rate=100), io.BytesIO()
    writer.add_frames([(np.eye(2, 5, dtype="f4") * 30, np.zeros((0, 0)))] * 5)
    writer.set_point_labels(["A", "B"])
    with warnings.catch_warnings(action="ignore"):
        writer.write(file)
    yield "markers.c3d", Sample(file.getvalue(), (in_bytes,), markers)


_LZ_STRING = (
    b"NobwRALglgtgpgZwgQxgBzALgAwBowAWyAdgCYJahhSlYCM+ayANjAAoD2CU0HxldPACZseALQBmbAF0AvnOlA=="
)


def _leap_frames():
    hand = {"id": 1, "palmPosition": [0, 200, 0], "palmNormal": [0, -1, 0], "direction": [0, 0, -1]}
    hand |= {"type": "left", "confidence": 1}
    tips = [{"id": 11, "handId": 1, "tipPosition": [0, 200, -80], "type": 1}]
    return [{"timestamp": 10_000 * n, "hands": [hand], "pointables": tips} for n in range(3)]


def _recordings(_):
    def read(path):
        return [[*h.joints[0], h.confidence] for frame in read_recording(path) for h in frame.hands]

    plain = json.dumps(_leap_frames(), indent=1).encode()
    template = ["timestamp", {"hands": [["id", "palmPosition"]]}]
    packed = {"frames": [template, [0, [[1, [0, 200, 0]]]], [10_000, [[1, [0, 210, 0]]]]]}
    yield "leap.json", Sample(plain, JSON, read)
    yield "packed.json", Sample(json.dumps(packed).encode(), JSON, read)
    yield "leap.json.gz", Sample(gzip.compress(plain, mtime=0), (in_bytes,), read)
    yield "leap.json.lz", Sample(_LZ_STRING, (in_bytes,), read)


def _settings(_):
    def opened(read, *arguments):
        def numbers(path):
            read(path, *arguments)
            return []

        return numbers

    def scheme(path):
        return [[tie.gain, tie.lag, *(tie.limits or ())] for tie in read_scheme(str(path)).ties]

    def calibration(path):
        return [ranges for hand in read_calibration(path).values() for ranges in hand.values()]

    def contacts(path):
        return [*read_contacts(path, {}).values()]

    def style(path):
        with concerning(path):
            stance = measure_stance(rig)
            text = path.read_text(errors="replace")
            return [style_table(text, stance, measure_build(rig, stance))]

    def audio(path):
        with concerning(path):
            return [decode_audio(read_audio(path), 16_000, 0, 1, 60)]

    def shipped(name):
        return (SHARE / name).read_bytes()

    rig = character("mannequin").rig
    skeleton, matrix = rig.skeleton, np.eye(4).tolist()
    stride = {"version": 1, "name": "Walk", "step": 0.7, "seconds": 0.5, "hips": 0.2, "duty": 0.6}
    stride |= {"lead": 0.5, "track": 0, "toe_out": 0, "curves": dict.fromkeys(LEARNT, [0] * POINTS)}
    yield "style.json", Sample(json.dumps(stride).encode(), JSON, style)
    yield "audio.wav", Sample(beeps(0.02, [0]), (in_bytes,), audio)
    handles = {"fixed": [0], "region": [1], "handles": [{"vertices": [2], "transform": matrix}]}
    handles |= {"stiffness": [{"vertices": [1], "value": 5}], "version": 1}
    fingers = {"version": 1, "hands": {"left": {"angle": {"index": [0.1, 0.2, 0.5, 0.9]}}}}
    documents = {
        "sock.yaml": (shipped("config/sock.scheme.yaml"), scheme),
        "gamepad.yaml": (
            b"dead_zone: 0.2\ncontrols: {p: button 3}\nactions: {undo: [p]}",
            opened(read_bindings),
        ),
        "parameters.yaml": (shipped("config/paper.yaml"), opened(Tuning.read)),
        "a.launch.yaml": (_LAUNCH, opened(read_launch_file, {})),
        "contacts.yaml": (b"version: 1\nleftFoot: [[0, 0.5], [1, 2]]\nrightKnee: []", contacts),
        "roles.yaml": (
            b"version: 1\nhead: neck",
            opened(lambda path: read_role_map(str(path), skeleton)),
        ),
        "map.yaml": (
            b"version: 1\nleft:\n  index_tip: A\n  back: [B, C]",
            opened(read_marker_map, "ABC"),
        ),
    }
    for name, (content, read) in documents.items():
        yield name, Sample(content, YAML, read)
    yield "calibration.json", Sample(json.dumps(fingers).encode(), JSON, calibration)
    yield (
        "handles.json",
        Sample(json.dumps(handles).encode(), JSON, lambda p: read_handles(p, 3)[1]),
    )


_LAUNCH = b"""launch:
- arg: {name: side, default: left, choice: [{value: left}]}
- let: {name: wanted, value: "$(equals $(var side) left)"}
- include: {file: "$(dirname)/other.launch.yaml", if: "false"}
- node:
    exec: driver
    if: $(var wanted)
    param: [{name: rate, value: [1, 2], type: list_of_float}, {from: a.yaml}]
    remap: [{from: a, to: b}]
"""


def _stores(folder):
    def project(path):
        summarise(str(path), "")
        numbers, store = [], open_store(path)
        for take in store.takes():
            with concerning(path):
                numbers.append(take_footage(store, take)[1].motion.poses)
                if take.hands != NO_HANDS:
                    list(take_inputs(store, take))
        return numbers

    def bag(path):
        summarise(str(path), "")
        opened = open_bag(path)
        with concerning(path):
            salvage(path)
            return [frame.stamp for frame in Performance(opened).inputs()]

    for name in ("version_1.puppet", "version_2.puppet", "version_3.puppet"):
        yield name, Sample((ROOT / "tests/recordings" / name).read_bytes(), DATABASE, project, 15)
    newest = convert(Store(ROOT / "tests/recordings/version_3.puppet"), folder / "version_4.puppet")
    yield newest.path.name, Sample(newest.path.read_bytes(), DATABASE, project, 15)
    (folder / "hands.json").write_text(json.dumps(_leap_frames()))
    whole = open_bag(write_hands(folder / "mcap", read_recording(folder / "hands.json")))
    writer = BagWriter(folder / "sqlite", "sqlite3")
    for entry in whole.read(whole.channels):
        writer.write(entry)
    writer.close()
    metadata = (folder / "mcap/metadata.yaml").read_bytes()
    yield "bag.mcap", Sample((folder / "mcap/mcap.mcap").read_bytes(), (in_bytes,), bag)
    yield "bag.db3", Sample((folder / "sqlite/sqlite.db3").read_bytes(), DATABASE, bag)
    yield "mcap/metadata.yaml", Sample(metadata, YAML, lambda path: bag(path.parent), 10)


def _shot_project(path, loaded, prop_file):
    """A character, a prop and a camera, with a take, keys and each kind of constraint."""
    project, rig, (prop, model) = Project(path), loaded.rig, load_prop(str(prop_file))
    take = add_take(project, rig, gliding(rig, 0.1, 1))
    keep_character(project.store, prop, model)
    first = Timeline.new(rig, length=3).keys[0]
    bent = {"values": {"happy": 1.0}, "tangents": {"happy": Tangent("free", 0.1, 0.1)}}
    keys = project.keep_keys(Timeline(rig, (first, replace(first, frame=2, **bent)), length=3))
    layer = Track(5, "Keys", (Strip(6, "Keys", keys, 0.125, 0, 0.125),), additive=True)
    ties = Constraint(7, "reach", 9, "leftHand"), Constraint(8, "gaze", 11)
    tracks = Track(3, "Take", (take.strip(4, 0.0),)), layer
    holding, looking = Constraint(10, "hold", 11), Constraint(12, "look_at", 2, "", "head")
    actors = (
        Actor(2, "Body", "character", rig.id, tracks=tracks, constraints=ties),
        Actor(9, "Cup", "prop", prop.id, Placement(0.3, 0.2, 1), constraints=(holding,)),
        Actor(11, "Camera", "camera", CAMERA.id, Placement(2), constraints=(looking,)),
    )
    project.note(next_id=13)
    project.edit("Made a shot", project.work.with_shot(ShotModel(1, "Shot", actors, camera=11)))
    project.close()
    return Store(path)


def _blender_request(loaded):
    """As the extension describes the character's armature, with two frames of an Action."""
    scene, unmoved = loaded.scene, np.eye(4).ravel().tolist()
    nodes, to_blender = scene.joint_nodes, TO_BLENDER @ FROM_GLTF
    rests = [(to_blender @ scene.matrices[node]).ravel().tolist() for node in nodes]
    bone = {"length": 0.1, "mode": "QUATERNION", "connected": False, "inherits_rotation": True}
    bone |= {"local_location": True, "properties": [], "constrained": False}
    bone |= {"ik_target": "", "ik_pole": ""}
    places = {node: place for place, node in enumerate(nodes)}
    bones = [
        bone | {"name": scene.names[n], "parent": places.get(scene.parents[n], -1), "rest": rest}
        for n, rest in zip(nodes, rests, strict=True)
    ]
    placed = {"mode": "XYZ", "world": unmoved, "basis": unmoved}
    objects = [
        {"name": "Body", "kind": "ARMATURE", "bones": bones, "shape_keys": [("Skin", "jawOpen")]},
        {"name": "Camera", "kind": "CAMERA", "sensor": 24},
    ]
    poses = np.tile(np.append([*rests, unmoved], 0.5), 2).astype("<f4").tobytes()
    request = {"version": 1, "unit": 1, "fps": 24, "tolerance": 1, "what": "shot", "poses": poses}
    return msgspec.json.encode(request | {"objects": [one | placed for one in objects]})


def _shots(folder):
    def project(path):
        with concerning(path):
            summarise(str(path), "")
            work = (store := open_store(path)).work()
            poses = evaluator_of(store, work, work.shots[0]).poses(0.05).values()
        return [[*pose.joints.ravel(), *pose.face.values(), pose.field_of_view] for pose in poses]

    def request(path):
        with concerning(path):
            pose = RigPose(0, rig.id, gliding(rig, 0, 0).joints[0])
            live = LivePoses(read_request(path.read_bytes()), rig, str(model)).line(pose)
            take_of_action(store, 99, path, rig.id, lambda _: None)
            write_actions(store, answer, path, work, work.shots[0], None, lambda _: None)
        return [np.nan if b"null" in live + answer.read_bytes() else 0]  # as JSON has a NaN

    model, answer = saved(folder / "actor.glb", _faced_gltf(folder).to_glb()), folder / "out.json"
    loaded, cup = load_character(str(model)), saved(folder / "cup.glb", block().to_glb())
    store = _shot_project(folder / "made.puppet", loaded, cup)
    rig, work = loaded.rig, store.work()
    damages = (in_bytes, in_database, *[in_work] * 4)
    yield "shot.puppet", Sample(store.path.read_bytes(), damages, project, 15)
    yield "blender.json", Sample(_blender_request(loaded), (in_words, in_field), request, 10)


def _wiimote_reports():
    """A remote's answers in the order that a session asks, each padded to 22 bytes."""

    def memory(address, data):
        return bytes([0x21, 0, 0, len(data) - 1 << 4]) + address.to_bytes(2) + data

    counts = bytes([128, 128, 128, 0, 154, 154, 154, 0, 0])
    reports = [
        bytes([0x20, 0, 0, 2]),
        memory(0x16, counts + bytes([sum(counts) + 0x55 & 0xFF])),
        memory(0xFA, bytes([1, 0, 0xA4, 0x20, 4, 5])),
        *(memory(0x20 + at, CALIBRATION[at : at + 16]) for at in (0, 16)),
        *(bytes([0x35, 0, 4, 128, 128, 154]) + gyro_bytes(n, 0, 400) for n in range(4)),
    ]
    return b"".join(report.ljust(22, b"\0") for report in reports)


def _messages(_):
    """What devices and other programs send, each kept in a file for its name's sake."""

    def osc(path):
        with concerning(path):
            return [[*face.values()] for face in vmc_face.FaceDecoder().decode(path.read_bytes())]

    def wiimote(path):
        def read(size, _):
            if not (report := stream.read(size)) and not pauses.read(1):
                raise ConnectionError
            return report

        stream, pauses, readings = io.BytesIO(path.read_bytes()), io.BytesIO(b"1"), []
        device, port = SimpleNamespace(read=read, write=len), Port(readings.append)
        with concerning(path), suppress(ConnectionError), patch.object(session, "QUIET", 0):
            session.WiimoteSession(device, Link(print, lambda *_: None), port).run("", 20)
        return [[*imu.spin, *imu.acceleration] for imu in readings]

    def leap(path):
        async def receive(_):
            kind = aiohttp.WSMsgType.TEXT if lines else aiohttp.WSMsgType.CLOSED
            return SimpleNamespace(type=kind, data=lines and lines.pop(0))

        lines, frames = path.read_bytes().splitlines(), []
        listener = leap_socket._Listener(Link(frames.append, lambda *_: None), "desktop")
        asyncio.run(listener.listen(SimpleNamespace(receive=receive)))
        return [[*hand.joints[0], hand.confidence] for frame in frames for hand in frame.hands]

    def on(topic):
        def read(path):
            with concerning(path):
                decoded(topic, path.read_bytes())
            return []

        return read

    head = build_msg(vmc_face.BONE, ["Head", 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]).dgram
    bundle = vmc_face.FaceEncoder(False).encode({"happy": 0.5, "blink": 1.0})[0]
    bundle = bundle[:16] + len(head).to_bytes(4) + head + bundle[16:]
    yield "vmc.osc", Sample(bundle, (in_bytes,), osc)
    yield "wiimote.hid", Sample(_wiimote_reports(), (in_bytes,), wiimote)
    said = [{"version": 6}, {"event": {"state": {"attached": True}}}, *_leap_frames()]
    yield "leap.socket", Sample("\n".join(map(json.dumps, said)).encode(), TEXT, leap)
    bag = open_bag(ROOT / "tests/recordings/demo")
    for topic in (topics.RAW_HANDS, topics.POSE, topics.VIEW, topics.RIG, topics.SETTINGS):
        entry = next(bag.read(bag.on(f"/puppet/{topic.name}", topic.ros_type)))
        name = f"{topic.name.partition('/')[0]}.cdr"
        yield name, Sample(bytes(entry.data), (in_bytes,), on(topic))
