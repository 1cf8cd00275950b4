"""What the formats allow that exporters seldom write, and what a file may not make us do."""

import io
import json
import shutil
import socket
import struct
import warnings
from dataclasses import replace
from urllib.parse import quote_from_bytes

import c3d
import numpy as np
import pytest
from msgspec import structs
from PIL import Image

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.fbx.from_materials import Materials
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.formats.meshes import read_mesh
from hand_puppet_nodes.project.characters import keep_character, stored_character
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.yaml_files import parse_yaml
from tests.support.bvh import body_text, walk
from tests.support.commands import run, saved
from tests.support.data import ROOT, data_file
from tests.support.markers import GLOVE
from tests.support.mutation import glb_of, glb_parts
from tests.support.samples.models import body_gltf

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PLY = "ply\nelement vertex 1\nproperty int x\nproperty int y\nproperty int z\nend_header\n"


@pytest.fixture(scope="module")
def body(tmp_path_factory):
    return body_gltf(tmp_path_factory.mktemp("body"))


@pytest.fixture
def server():
    """On loopback. The test fails if anything has called it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_integers_may_be_written_as_decimals_and_none_as_minus_one(body, tmp_path):
    tree, rest = glb_parts(body.to_glb())
    tree = json.loads(json.dumps(tree), parse_int=float)
    tree["nodes"][0] |= {"mesh": -1, "skin": None}
    ours = open_footage(saved(tmp_path / "a.glb", glb_of(tree, rest)), Reading())
    plain = open_footage(saved(tmp_path / "b.glb", body.to_glb()), Reading())
    assert ours.roles == plain.roles
    assert (ours.footage.motion.world == plain.footage.motion.world).all()


def test_a_data_uri_need_not_be_base64(tmp_path):
    buffer = {
        "byteLength": 3,
        "uri": " data:application/gltf-buffer," + quote_from_bytes(b"\0a\xff"),
    }
    tree = {"asset": {"version": "2.1", "minVersion": "2.0"}, "buffers": [buffer]}
    assert read_gltf(saved(tmp_path / "a.gltf", json.dumps(tree))).buffer == b"\0a\xff"


def test_the_least_signed_byte_is_minus_one():
    gltf = Gltf({})
    gltf.add_accessor(np.array([-128, -127, 127], "i1"))
    gltf.tree["accessors"][0]["normalized"] = True
    assert gltf.read(0).ravel().tolist() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        ("asset", {"version": "2.1", "minVersion": "2.1"}, "not glTF 2.0"),
        ("nodes/1", {"mesh": 7}, r"nodes\[1\].mesh is 7, and there are 1 meshes"),
        ("nodes/1", {"scale": [1, 1]}, r"nodes\[1\].scale: Expected `array` of length"),
        ("nodes/1", {"rotation": [0, 0, 0, 0]}, "rotation of length 0"),
        ("skins/0", {"joints": None}, r"skins\[0\].joints is missing"),
        ("accessors/0", {"byteOffset": 4}, "does not fit buffer view 0"),
        ("accessors/0", {"count": 2}, "has no bind matrix"),
        ("accessors/-2", {"count": 2}, "attributes of mesh 0 differ in length"),
        ("meshes/0/primitives/0/attributes", {"POSITION": 0}, "is a MAT4, not a VEC3"),
        ("animations/0/samplers/0", {"interpolation": "BEZIER"}, "interpolation.*BEZIER"),
    ],
    ids=range(10),
)
def test_a_slip_in_a_gltf_is_named(body, tmp_path, place, change, message):
    entry = (gltf := body.copy()).tree
    for key in place.split("/"):
        entry = entry[int(key) if isinstance(entry, list) else key]
    entry |= change
    with pytest.raises(PuppetError, match=f"a.glb: .*{message}"):
        open_footage(saved(tmp_path / "a.glb", gltf.to_glb()), Reading())


@pytest.mark.filterwarnings("ignore:No analog data", "ignore:missing parameter")
def test_a_c3d_at_a_video_rate_with_analog_channels(tmp_path):
    """Its two rates, each rounded, are not in a whole ratio."""
    points = np.arange(30, dtype="f4").reshape(3, 2, 5) * 10 + 10
    writer = c3d.Writer(point_rate=60, analog_rate=60 * 17)
    writer.add_frames([(frame, np.ones((3, 17))) for frame in points])
    writer.set_point_labels(["A", "B"])
    writer.set_analog_labels(["C", "D", "E"])
    with warnings.catch_warnings(action="ignore"):
        writer.write(file := io.BytesIO())
    content = file.getvalue()
    for whole, true in ((60, 59.94), (1020, 1018.98)):
        assert struct.pack("<f", whole) in content[:1536]
        content = content.replace(struct.pack("<f", whole), struct.pack("<f", true), 2)
    take = read_markers(saved(tmp_path / "a.c3d", content))
    assert take.rate == 59.94
    assert take.points == pytest.approx(points[..., :3] / 1000, abs=1e-4)


def test_a_c3d_whose_header_does_not_say_where_its_frames_are(tmp_path):
    content = (path := data_file("markers/Eb015pi.c3d")).read_bytes()
    take = read_markers(saved(tmp_path / "a.c3d", content[:16] + bytes(2) + content[18:]))
    assert np.array_equal(take.points, read_markers(path).points, equal_nan=True)


def test_a_trc_that_is_cut_short_says_so(tmp_path):
    lines = (path := data_file("markers/ballet.trc")).read_text().splitlines()
    assert "frames that it states" not in str(read_markers(path).notes)
    cut = saved(tmp_path / "a.trc", "\n".join(lines[:20]))
    assert "frames that it states" in str(read_markers(cut).notes)


def test_an_off_may_leave_out_its_keyword(tmp_path):
    mesh = read_mesh(saved(tmp_path / "a.off", "3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 2 1 0 255 0 0"))
    assert mesh.triangles.tolist() == [[2, 1, 0]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obj", TRIANGLE + "f 1//1 2//1 3//1", "names a 'vn' that is not among its 0"),
        ("a.obj", TRIANGLE + "vt nan 0\nf 1/1 2/1 3/1", "texture coordinate"),
        ("a.off", "OFF 3 1 0\n0 0 0\n1 0 0\n0 1,5 0\n3 0 1 2", "'1,5' stands where a number"),
        ("a.ply", "ply\nelement vertex 1\nproperty half x\nend_header\n", "'property half x'"),
        ("a.ply", PLY + "0 0 0\n3 0 0 0", "more numbers than its header declares"),
        ("a.stl", "solid\nvertex 0 0 0\nendsolid", "other than three vertices"),
    ],
    ids=range(6),
)
def test_a_slip_in_a_mesh_is_named(tmp_path, name, text, message):
    with pytest.raises(PuppetError, match=f"{name}: .*{message}"):
        read_mesh(saved(tmp_path / name, text))


@pytest.mark.parametrize("escape", [rb"\0", rb"\ud800", rb"\U99999999"])
def test_yaml_holds_only_letters(escape):
    with pytest.raises(PuppetError, match="escape that is no letter"):
        parse_yaml(b'name: "%s"' % escape)


@pytest.mark.parametrize("kind", ["buffers", "images"])
def test_a_gltf_reaches_no_server_and_no_other_folder(tmp_path, server, kind):
    (tmp_path / "hero").mkdir()
    secret = saved(tmp_path / "secret", "1234")
    for uri in (f"http://{server}/a", f"//{server}/a", str(secret), "..\\secret", "a%00"):
        tree = {"asset": {"version": "2.0"}, kind: [{"uri": uri, "byteLength": 4}]}
        with pytest.raises(PuppetError, match="outside the character's folder"):
            read_gltf(saved(tmp_path / "hero/a.gltf", json.dumps(tree)))


def test_an_fbx_takes_textures_only_from_its_own_folder(tmp_path, server):
    (folder := tmp_path / "hero").mkdir()
    for path in (tmp_path / "secret.png", folder / "own.png"):
        Image.new("L", (1, 1)).save(path)
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    materials = Materials(Gltf({}), folder)
    assert materials._beside(r"C:\art\own.png") == (folder / "own.png").read_bytes()
    for name in (r"..\secret.png", f"{tmp_path}/secret.png", "link.png", f"http://{server}/a.png"):
        with pytest.raises(FileNotFoundError):
            materials._beside(name)


def test_a_bag_reads_only_the_files_in_its_folder(tmp_path):
    bag = shutil.copytree(ROOT / "tests/recordings/demo", tmp_path / "bag")
    shutil.move(bag / "demo.mcap", tmp_path)
    saved(bag / "empty.mcap", "")
    metadata = (bag / "metadata.yaml").read_text()
    saved(bag / "metadata.yaml", metadata.replace("demo.mcap", "../demo.mcap"))
    with pytest.raises(PuppetError, match="nothing that can be recovered"):
        open_bag(bag)


def test_a_project_keeps_a_character_that_was_no_gltf(tmp_path):
    rig = load_character(str(path := saved(tmp_path / "hero.bvh", walk(1)[0]))).rig
    (store := Store(tmp_path / "a.puppet")).create()
    keep_character(store, rig)
    path.unlink()
    assert [*stored_character(store, rig.id).scene.names.values()][:2] == ["Hips", "LeftUpLeg"]


def test_a_stored_pose_that_is_no_number_is_damage():
    with pytest.raises(PuppetError, match="poses are damaged"):
        POSES.unpack(POSES.pack([RigPose(0, 1, np.full((2, 7), np.nan))]))


@pytest.mark.parametrize(
    "change", [{"placement": [[1.0]]}, {"placement": [[0.0] * 4] * 4}, {"nodes": [999]}]
)
def test_a_stored_rig_must_fit_its_model(tmp_path, mannequin, change):
    (store := Store(tmp_path / "a.puppet")).create()
    keep_character(store, replace(mannequin, mesh=structs.replace(mannequin.mesh, **change)))
    with pytest.raises(PuppetError, match=r"a\.puppet: a stored character (does not|is damaged)"):
        stored_character(store, mannequin.id)


def test_a_bvh_too_far_out_to_have_a_direction_still_stands(tmp_path):
    text = body_text(np.tile((0, 0.92, 0), (3, 1)), {}).replace("OFFSET 0 0 0", "OFFSET 0 9e7 0", 1)
    rig = load_character(str(saved(tmp_path / "a.bvh", text))).rig
    assert np.isfinite(rig.skeleton.rotations).all()


def test_a_markers_name_never_reaches_a_table(tmp_path):
    lines = data_file("markers/glove_qualisys.tsv").read_text().splitlines()[:150]
    take = saved(tmp_path / "a.tsv", "\n".join(lines).replace("index_tip", "=1+1"))
    roles = saved(tmp_path / "map.yaml", json.dumps({"right": GLOVE | {"index_tip": "=1+1"}}))
    run("fingers", take, "--map", roles, "--rate", 100, "-o", tmp_path / "out.csv")
    table = (tmp_path / "out.csv").read_text()
    assert "right_index_tip_x" in table
    assert "=" not in table
