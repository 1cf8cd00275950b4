"""A small synthetic file of each kind that is read, with the ways to damage it and to read it."""

import gzip
import io
import json
import struct
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import c3d
import numpy as np

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.bags.salvage import salvage
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.formats.calibration import read_calibration
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.contact_file import read_contacts
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.gamepad_file import read_bindings
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.handles_file import read_handles
from hand_puppet_nodes.formats.imu_log import read_imu_log
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.formats.meshes import read_mesh, reshaped
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.performance.strings.scheme_file import read_scheme
from hand_puppet_nodes.pipeline.summaries import summarise
from hand_puppet_nodes.pipeline.takes import take_footage, take_inputs
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.runtime.launch_file import read_launch_file
from hand_puppet_nodes.shot.takes import NO_HANDS
from tests.support.bags import write_hands
from tests.support.bvh import about_x, body_text
from tests.support.commands import saved
from tests.support.data import ROOT, character
from tests.support.meshes import bar
from tests.support.mutation import in_bytes, in_database, in_glb, in_json, in_words, in_yaml

TEXT = (in_words, in_words, in_bytes)
YAML, JSON = (*TEXT, in_yaml, in_yaml), (*TEXT, in_json, in_json)
GLB, DATABASE = (in_bytes, *[in_glb] * 5), (in_bytes, *[in_database] * 4)


@dataclass(frozen=True)
class Sample:
    content: bytes
    damages: tuple
    read: Callable[[Path], list]  # gives those of its numbers that must be finite
    rounds: int = 25  # of damage, in a quick test


def samples(folder):
    """By file name."""
    makers = (_clips, _meshes, _tables, _recordings, _settings, _stores)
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


def _body_text():
    return body_text(np.tile((0, 0.92, 0), (3, 1)), {"Head": about_x([0, 10, 20])})


def _clips(folder):
    def as_clip(path):
        footage = open_footage(path, Reading()).footage
        for suffix in (".glb", ".bvh", ".fbx") if footage.motion.duration < 10 else ():
            with concerning(path):
                export(footage, folder / f"out{suffix}")
        return [footage.motion.times, footage.motion.world]

    def as_character(path):
        loaded = load_character(str(path))
        return [loaded.rig.skeleton.positions, loaded.rig.skeleton.rotations, loaded.skin.points]

    gltf, fbx = body_gltf(folder), folder / "body.fbx"
    yield "clip.bvh", Sample(_body_text().encode(), TEXT, as_clip, 10)
    yield "character.bvh", Sample(_body_text().encode(), TEXT, as_character, 10)
    yield "clip.glb", Sample(gltf.to_glb(), GLB, as_clip, 15)
    export(open_footage(saved(folder / "body.glb", gltf.to_glb()), Reading()).footage, fbx)
    yield "clip.fbx", Sample(fbx.read_bytes(), (in_bytes,), as_clip, 2)
    yield "character.vrm", Sample(gltf.to_glb(), GLB, as_character)
    yield "character.gltf", Sample(gltf.to_text(), JSON, as_character)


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

    def shipped(name):
        return (SHARE / name).read_bytes()

    skeleton, matrix = character("mannequin").rig.skeleton, np.eye(4).tolist()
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
