import json
import struct
from dataclasses import replace

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.meshes import MESH_SUFFIXES, read_mesh, reshaped
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.meshes import bar, deformed, ends, moved, rotation_about_middle
from tests.support.motion import Player, validator_errors

BAR = bar()
BEND = rotation_about_middle(BAR.vertices, (70, 0, 0))
QUARTER = [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]
OBJ = """mtllib caf\xe9.mtl
v 0 0 0 1 0 0
v 1 0 0 1 0 0
v 1 1 0 1 0 0
v 0 1 0 1 0 0
vt 0.25 0.5
vn 1 0 0
usemtl Wood
f 1/1/1 2/1/1 -2/1/1 \\
 -1/1/-1
"""


def deform(mesh, output, fixed=(), handles=(([0], QUARTER),), **more):
    listed = [{"vertices": [*map(int, v)], "transform": np.array(t).tolist()} for v, t in handles]
    arguments = {"fixed": [*map(int, fixed)], "handles": listed} | more
    return run(
        "deform",
        mesh,
        "--handles",
        saved(output.parent / "h.json", json.dumps(arguments)),
        "-o",
        output,
    )


@pytest.mark.parametrize("into", MESH_SUFFIXES)
@pytest.mark.parametrize("source", MESH_SUFFIXES)
def test_every_format_to_every_other_keeps_order_faces_and_texture(source, into, tmp_path):
    mesh = replace(BAR, uvs=BAR.vertices[BAR.corners, 1:] / 4)
    path = saved(tmp_path / f"in{source}", reshaped(mesh, mesh.vertices, None, source))
    given, output = read_mesh(path), tmp_path / f"out{into}"
    low, high = (np.flatnonzero(given.vertices[:, 2] == z) for z in (0, 3))
    deform(path, output, low, [(high, BEND)])
    result, expected = read_mesh(output), deformed(BAR, range(4), (range(44, 48), BEND))
    if into == ".glb" != source:  # it stands on z, and a GLB on y
        expected = expected[:, [0, 2, 1]] * (1, 1, -1)
    assert result.vertices[result.triangles] == pytest.approx(expected[BAR.triangles], abs=1e-3)
    if into != ".stl":
        assert (len(result.vertices), result.triangles.tolist()) == (
            len(given.vertices),
            given.triangles.tolist(),
        )
    if {source, into} <= {".obj", ".off", ".ply"}:
        assert (result.sizes == 4).all()
    if {source, into} <= {".obj", ".ply", ".glb"}:
        assert result.uvs[result.fans] == pytest.approx(mesh.uvs[mesh.fans], abs=1e-6)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".glb"])
def test_seams_of_a_texture_survive(suffix, tmp_path):
    mesh = replace(BAR, uvs=np.random.default_rng(0).random((len(BAR.corners), 2)))
    again = read_mesh(saved(tmp_path / f"a{suffix}", reshaped(mesh, mesh.vertices, None, suffix)))
    assert again.uvs[again.fans] == pytest.approx(mesh.uvs[mesh.fans], abs=1e-6)
    assert again.vertices[:48] == pytest.approx(mesh.vertices, abs=1e-6)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_obj_keeps_its_materials_and_colours_and_its_normals_turn(line_end, tmp_path):
    source = saved(tmp_path / "a.OBJ", OBJ.replace("\n", line_end).encode("latin-1"))
    deform(source, tmp_path / "b.obj")
    lines = (tmp_path / "b.obj").read_bytes().decode("latin-1").splitlines()
    assert [lines[0], *lines[-2:]] == [
        "mtllib caf\xe9.mtl",
        "usemtl Wood",
        "f 1/1/1 2/1/2 3/1/3 4/1/4",
    ]
    assert [*map(float, lines[3].split()[1:])] == pytest.approx([-1, 1, 5, 1, 0, 0])
    assert [*map(float, lines[6].split()[1:])] == pytest.approx([0, 1, 0])


def test_a_binary_ply_and_a_text_stl(tmp_path):
    header = b"ply\r\nformat binary_big_endian 1.0\r\ncomment x\r\nelement vertex 3\r\n"
    header += b"".join(b"property float %s\r\n" % n for n in b"x y z nx ny nz".split())
    header += b"property uchar red\r\nelement face 1\r\nproperty list uint8 int32 vertex_index\r\n"
    header += b"end_header\r\n"
    rows = b"".join(struct.pack(">6fB", *place, 1, 0, 0, 200) for place in np.eye(3))
    deform(
        saved(tmp_path / "a.ply", header + rows + struct.pack(">B3i", 3, 0, 1, 2)),
        tmp_path / "b.ply",
    )
    written = (tmp_path / "b.ply").read_bytes().removeprefix(header)
    assert struct.unpack_from(">6fB", written) == pytest.approx((0, 1, 5, 0, 1, 0, 200), abs=1e-6)
    text = (
        "SOLID vertex 1\nFACET NORMAL 0 0 1\nOUTER LOOP\n" + "\tVERTEX 1 2e0 3\r\n" * 3 + "ENDSOLID"
    )
    assert read_mesh(saved(tmp_path / "a.stl", text)).vertices.tolist() == [[1, 2, 3]] * 3


@pytest.mark.parametrize("name", ["kaykit_knight.glb", "fox.glb"])
def test_a_real_glb_of_many_pieces_stays_valid_and_does_not_tear(name, tmp_path):
    rest = (mesh := read_mesh(source := data_file(f"rigs/{name}"))).vertices
    (low, high), bend = ends(rest), rotation_about_middle(rest)
    deform(source, output := tmp_path / "out.glb", low, [(high, bend)])
    result, size = read_mesh(output).vertices, np.ptp(rest)
    assert result[high] == pytest.approx(moved(rest[high], bend), abs=1e-6 * size)
    lengths = [
        np.linalg.norm(np.diff(one[mesh.triangles], axis=1), axis=2) for one in (rest, result)
    ]
    assert np.median(abs(lengths[1] - lengths[0]) / lengths[0]) < 0.1
    assert validator_errors(output.read_bytes()) == []
    assert (
        Player(output.read_bytes()).tree["materials"]
        == Player(source.read_bytes()).tree["materials"]
    )


def test_the_cactus_with_its_own_selection(tmp_path):
    status = np.loadtxt(data_file("meshes/cactus.sel"))
    handle = (np.flatnonzero(status == 2), np.loadtxt(data_file("meshes/cactus.def")))
    source, output = data_file("meshes/cactus.off"), tmp_path / "out.off"
    assert deform(source, output, np.flatnonzero(status == 0), [handle])["settled"]
    assert output.read_text().splitlines()[2].endswith(" 192 192 192 255")
    assert run("inspect", output)["vertices"] == 620


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (OBJ, {"fixed": [4]}, "h.json: fixed has vertex 4; the mesh's are 0 to 3"),
        (OBJ, {"handles": [([-1], QUARTER)]}, "handle 0 has vertex -1"),
        (OBJ, {"handles": [([], QUARTER)]}, "handle 0 has no vertices"),
        (OBJ, {"handles": []}, "there is no handle"),
        (OBJ, {"fixed": [0]}, "vertex 0 of handle 0, .* is also fixed"),
        (OBJ, {"handles": [([0], np.transpose(QUARTER))]}, "give rows, not columns"),
        (OBJ, {"handles": [([0], np.eye(3))]}, "length 4"),
        (OBJ, {"fix": [1]}, "unknown field `fix`"),
        (OBJ + "f 1 2 9\n", {}, "a.obj: face 1, from 0, names a vertex"),
        (OBJ + "v 1 two 3\n", {}, "a.obj: line 11"),
        (OBJ + "v 1 nan 3\n", {}, "vertex 4, from 0, is not a finite"),
        ("v 1 2 3\n", {}, "has no faces"),
    ],
)
def test_bad_input_is_named_and_leaves_no_output(text, arguments, message, tmp_path):
    with pytest.raises(PuppetError, match=message):
        deform(saved(tmp_path / "a.obj", text), tmp_path / "b.obj", **arguments)
    assert not (tmp_path / "b.obj").exists()


@pytest.mark.parametrize("suffix", [".off", ".ply", ".stl", ".glb"])
def test_a_file_that_is_cut_off_is_refused(suffix, tmp_path):
    whole = reshaped(BAR, BAR.vertices, None, suffix)
    for size in range(0, len(whole) - 20, 97):
        with pytest.raises(PuppetError, match=f"cut{suffix}"):
            read_mesh(saved(tmp_path / f"cut{suffix}", whole[:size]))


def test_a_ply_whose_faces_are_misnamed_says_so(tmp_path):
    content = reshaped(BAR, BAR.vertices, None, ".ply").replace(b"vertex_indices", b"corners")
    with pytest.raises(PuppetError, match="its faces have no vertex_indices, only: corners"):
        read_mesh(saved(tmp_path / "m.ply", content))
