"""A file that passes a limit, or only claims to, is refused before it has cost much."""

import base64
import gzip
import json
import re
import shutil
import sqlite3
import struct
import subprocess
import sys
import zlib
from contextlib import closing

import zstandard
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from hand_puppet_nodes.files import MEGABYTE
from tests.support.bags import TYPES
from tests.support.bvh import XYZ, bvh_text
from tests.support.commands import saved
from tests.support.data import ROOT, need
from tests.support.mutation import glb_of, glb_parts
from tests.support.samples.models import body_gltf

ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) AS {} FROM n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))
SIZES = {".glb": 512, ".bvh": 512, ".fbx": 512, ".obj": 512, ".c3d": 256, ".json": 1024}
SIZES |= {".log": 128, ".yaml": 1}


def characters(folder):
    tree, rest = glb_parts(body_gltf(folder).to_glb())
    first = tree["meshes"][0]["primitives"][0]

    def changed(**parts):
        return glb_of(tree | parts, rest)

    def unstored(count, copies):
        accessors = [*tree["accessors"], {"count": count, "type": "VEC3", "componentType": 5126}]
        primitives = [{"attributes": {"POSITION": len(accessors) - 1}}] * copies
        return changed(accessors=accessors, meshes=[{"primitives": primitives}])

    yield "unstored.glb", unstored(10**7, 1), "cannot have 10,000,000 elements"
    yield "shared.glb", unstored(10**5, 400), "more than 30,000,000 vertices"
    shown = {
        "nodes": tree["nodes"] + [{"mesh": 0}] * 400,
        "meshes": [{"primitives": [first] * 400}],
    }
    yield "shown.glb", changed(**shown), "100,000 primitives"
    yield "joints.glb", changed(nodes=[{}] * 2001, skins=[], extensions={}), "2,000 joints"
    yield "deep.glb", changed(extras=json.loads("[" * 99 + "]" * 99)), "nested more than 64"
    yield "deeper.gltf", "[" * 10**5, "not a whole glTF"
    yield "values.gltf", '{"extras": [' + "{}," * 6 * 10**6, "10,000,000 values"
    with (folder / "large.bin").open("wb") as file:
        file.truncate(512 * MEGABYTE)
    yield "pictures.glb", changed(images=[{"uri": "large.bin"}]), "512 MB in all"
    for name, seconds, message in (("fast", 7000, "40,000,000"), ("long", 8000, "120 minutes")):
        gltf = body_gltf(folder)
        gltf.tree["animations"][0]["extras"]["fps"] = 10_000
        gltf.buffer = gltf.buffer.replace(struct.pack("<f", 2 / 60), struct.pack("<f", seconds))
        gltf.buffer = gltf.buffer.replace(struct.pack("<f", 1 / 60), struct.pack("<f", 1))
        yield f"{name}.glb", gltf.to_glb(), message


def endless_lz_string():
    """Each code repeats all that the last one gave, and a letter more: 5 GB from 260 kB."""
    codes = [(0, 2), (ord("{"), 8), *((code, code.bit_length()) for code in range(4, 100_000))]
    bits = "".join(f"{code:0{width}b}"[::-1] for code, width in codes)
    bits += "0" * (-len(bits) % 24)
    return base64.b64encode(int(bits, 2).to_bytes(len(bits) // 8))


def inflating_fbx(megabytes):
    """One mesh, whose vertices are that many zeros."""
    packer, start = zlib.compressobj(), b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    first, again = (
        packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12"
    )
    size = megabytes * MEGABYTE
    packed = first + again * (megabytes - 1) + struct.pack(">2BI", 3, 0, size % 65521 << 16 | 1)
    names = b"".join(struct.pack("<cI", b"S", len(n)) + n for n in (b"a\0\1Geometry", b"Mesh"))
    records = [
        (b"Objects", 0, b""),
        (b"Geometry", 3, struct.pack("<cq", b"L", 1) + names),
        (b"Vertices", 1, struct.pack("<c3I", b"d", size // 8, 1, len(packed)) + packed),
    ]
    end = len(start) + sum(13 + len(name) + len(row) for name, _, row in records)
    for name, count, row in records:
        start += struct.pack("<3IB", end, count, len(row), len(name)) + name + row
    return start + bytes(200)


def texts():
    one = bvh_text([(0, "a", (0, 0, 0), XYZ)], [])
    many = bvh_text([(n > 0, f"a{n}", (0, 0, 0), "") for n in range(2000)], [])
    yield "lines.bvh", one + "\n" * 6 * 10**6, "5,000,000 lines"
    yield "line.bvh", one + "0 " * 10**6, "line longer"
    yield "spaces.bvh", one.replace("Frames:", "Frames" + " " * 10**6 + "a b"), "'joints': 1"
    yield "frames.bvh", many + "0\n" * 20_001, "40,000,000"
    yield "markers.csv", ",".join(f"{n} {a}" for n in range(2001) for a in "xyz"), "limit is 2000"
    yield "frames.csv", "frame,a x,a y,a z\n1,1,1,1\n2,1,1,1\n999999999,1,1,1", "500000 frames"
    yield "rows.log", "\n" * (10**6 + 1), "1,000,000 lines"
    yield "brackets.log", "(" * 10**5, "no headings"
    ply = "ply\nformat ascii 1.0\nelement vertex {}\n{}element face {}\nend_header\n"
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    yield "vertices.ply", ply.format(10**9, axes, 1), "3,000,000 vertices"
    yield "faces.ply", ply.format(3, axes, 10**9), "9,000,000 faces"
    yield "claims.ply", ply.format(3 * 10**6, axes, 1), "cut off"
    yield "claims.off", "OFF 4000000000 1 0", "3,000,000 vertices"
    yield "claims.stl", bytes(80) + b"\xff" * 54, "cut off"
    yield "continued.obj", "word\\\n" * 300_000, "no faces"
    yield "bomb.gz", gzip.compress(b" " * MEGABYTE) * 1000, "unpacks to more than"
    yield "bomb.lz", endless_lz_string(), "unpacks to more than"
    yield "bomb.fbx", inflating_fbx(3000), "too much memory"
    yield "deep.json", '{"metadata": ' + "[" * 10**5, "recursion"
    yield "blank.json", "{ }" + "\n" * 10**6 + "x", "not a whole Leap recording"
    yield "aliases.yaml", ALIASES + "leftFoot: *a30", "aliases"
    yield "deep.yaml", "- " * 5000, "nested too deeply"
    doubling = "- let: {name: a, value: $(var a)$(var a)}\n" * 50
    yield "a.launch.yaml", f"launch:\n- let: {{name: a, value: x}}\n{doubling}", "100,000 char"


def zeros(megabytes):
    """As zstd has them, with their size stated, made by hand as that is far quicker."""
    block = struct.pack("<I", 2**17 << 3 | 0b010)  # one byte, repeated
    head = zstandard.FRAME_HEADER + struct.pack("<BBQ", 0xC0, 0x58, megabytes * MEGABYTE)
    return head + block * (8 * megabytes - 1) + bytes([block[0] | 1]) + block[1:]


def bag(path, storage=StoragePlugin.SQLITE3, compression=CompressionMode.NONE, data=bytes(9)):
    writer = Writer(path, version=9, storage_plugin=storage)
    writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        writer.write(writer.add_connection("/a", "std_msgs/msg/String", typestore=TYPES), 1, data)
    return next(path.glob(f"{path.name}*"))


def alter(path, script, *values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(script, values) if values else database.executescript(script)


def stores(folder):
    project = shutil.copy(ROOT / "tests/recordings/version_2.puppet", folder / "view.puppet")
    alter(project, f"DROP TABLE catalogue; CREATE VIEW catalogue AS {ENDLESS.format('json')}")
    yield "view.puppet", "only tables are read"
    view = f"DROP TABLE topics; CREATE VIEW topics AS {ENDLESS.format('id')}"
    alter(bag(folder / "view"), view)
    yield "view", "nothing that can be recovered"
    saved(bag(folder / "file", compression=CompressionMode.FILE), zeros(4000))
    yield "file", "over 1,000 times its size"
    message = bag(folder / "message", compression=CompressionMode.MESSAGE)
    alter(message, "UPDATE messages SET data = ?", zeros(4000))
    yield "message", "over the limit of 256 MB"
    saved(bag(folder / "aliases").with_name("metadata.yaml"), ALIASES + "b: {? *a30 : 1}")
    yield "aliases", r"^\[9\]"  # read without its metadata
    chunk = struct.pack("<QQQII4sQ", 0, 0, 99, 1, 4, b"zstd", len(zeros(4000))) + zeros(4000)
    content = bag(folder / "chunk", StoragePlugin.MCAP).read_bytes()
    start = 17 + struct.unpack_from("<Q", content, 9)[0]
    ending = struct.pack("<BQIBQQQI", 15, 4, 0, 2, 20, 0, 0, 0) + content[:8]
    record = struct.pack("<BQ", 6, len(chunk)) + chunk
    saved(folder / "chunk/chunk.mcap", content[:start] + record + ending)
    yield "chunk", "are corrupt"


def test_each_limit_refuses_with_little_memory(tmp_path):
    need(sys.platform == "linux", "Linux")
    expected = dict(stores(tmp_path))
    for name, content, message in (*characters(tmp_path), *texts()):
        expected[saved(tmp_path / name, content).name] = message
    for suffix, megabytes in SIZES.items():
        with (tmp_path / f"large{suffix}").open("wb") as file:
            file.truncate(megabytes * MEGABYTE + 1)
        expected[f"large{suffix}"] = f"larger than the limit of {megabytes} MB"
    command = [sys.executable, "-m", "tests.support.capped", *(tmp_path / n for n in expected)]
    child = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert child.returncode == 0, child.stdout + child.stderr
    outcomes = dict(map(json.loads, child.stdout.splitlines()))
    assert {n: outcomes[n] for n in expected if not re.search(expected[n], outcomes[n])} == {}
