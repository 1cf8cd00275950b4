from dataclasses import replace

import numpy as np
import pytest

from hand_puppet_nodes.formats.meshes.mesh import Mesh
from tests.support.meshes import (
    MESHES,
    bar,
    deformed,
    ends,
    energy,
    moved,
    real_mesh,
    rotation_about_middle,
)

BAR = bar()
FOOT, TOP = range(4), range(44, 48)
BEND = rotation_about_middle(BAR.vertices, (70, 0, 0))


@pytest.mark.parametrize("name", MESHES)
def test_handles_are_met_and_rest_and_rigid_moves_are_kept(name):
    rest = (mesh := real_mesh(name)).vertices
    (low, high), size = ends(rest), np.ptp(rest, axis=0).max()
    bend, somersault = rotation_about_middle(rest), rotation_about_middle(rest, (0, 180, 0))
    somersault[:3, 3] += size
    bent = deformed(mesh, low, (high, bend), iterations=10)
    assert (bent[low] == rest[low]).all()
    assert abs(bent[high] - moved(rest[high], bend)).max() < 1e-12 * size
    assert abs(deformed(mesh, low, (high, np.eye(4))) - rest).max() < 1e-8 * size
    rigid = deformed(mesh, [], (low, somersault), (high, somersault))
    assert abs(rigid - moved(rest, somersault)).max() < 1e-8 * size


def test_it_settles_where_no_free_vertex_can_lower_the_energy():
    rest = (mesh := real_mesh("decimated-knight.off")).vertices
    low, high = ends(rest)
    results = [
        deformed(mesh, low, (high, rotation_about_middle(rest)), iterations=n) for n in (0, 3, 2000)
    ]
    guess, early, settled = (energy(rest, mesh.triangles, one) for one in results)
    assert guess > early > settled
    nudges = 1e-5 * np.random.default_rng(0).normal(size=(10, *rest.shape))
    nudges[:, [*low, *high]] = 0
    for nudge in (*nudges, *-nudges):
        assert energy(rest, mesh.triangles, results[-1] + nudge) > settled


def test_loose_triangles_with_slivers_bend_as_the_whole_bar_does():
    slivers = [
        (BAR.vertices[20], BAR.vertices[20] + 1e-9, BAR.vertices[21]),  # collapses on welding
        (BAR.vertices[20], BAR.vertices[[20, 21]].mean(axis=0), BAR.vertices[21]),  # has no area
    ]
    vertices = np.vstack([BAR.vertices[BAR.triangles], slivers]).reshape(-1, 3)
    soup = Mesh.of(vertices, np.arange(len(vertices)).reshape(-1, 3))
    sources = BAR.triangles.ravel()
    one_copy = np.unique(sources, return_index=True)[1]
    result = deformed(soup, one_copy[FOOT], (one_copy[TOP], BEND))
    assert np.isfinite(result).all()
    assert result[: len(sources)] == pytest.approx(result[one_copy][sources], abs=1e-12)
    assert result[one_copy] == pytest.approx(deformed(BAR, FOOT, (TOP, BEND)), abs=0.02)
    assert result[-2] == pytest.approx(result[one_copy[[20, 21]]].mean(axis=0), abs=0.01)


def test_a_piece_beside_it_rides_along_and_one_apart_stays():
    wart = [(0.21, 0.2, 2.7), (0.23, 0.2, 2.7), (0.21, 0.2, 2.72)]
    vertices = np.vstack([BAR.vertices, wart, np.add(wart, (5, 0, 0)), [(9, 9, 9)]])
    mesh = Mesh.of(vertices, [*BAR.triangles, (48, 49, 50), (51, 52, 53)])
    result = deformed(mesh, FOOT, (TOP, BEND))
    distances = [
        np.linalg.norm(one[48:51, None] - one[[42, 48]], axis=2) for one in (vertices, result)
    ]
    assert distances[1] == pytest.approx(distances[0])
    assert (result[51:] == vertices[51:]).all()


def test_a_region_of_interest_and_stiffness():
    result = deformed(BAR, [], (TOP, BEND), region=np.arange(24, 48))
    assert np.flatnonzero((result == BAR.vertices).all(axis=1)).tolist() == [*range(24)]
    stiff = deformed(BAR, FOOT, (TOP, BEND), stiffness=np.where(np.arange(48) < 24, 1000.0, 1))
    plain = deformed(BAR, FOOT, (TOP, BEND))
    assert abs(stiff - BAR.vertices)[:20].max() < 0.1 * abs(plain - BAR.vertices)[:20].max()


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1e5, 0), (1, 1e6)])
def test_its_size_and_place_do_not_matter(scale, offset):
    mesh = replace(BAR, vertices=BAR.vertices * scale + offset)
    result = deformed(mesh, FOOT, (TOP, rotation_about_middle(mesh.vertices, (70, 0, 0))))
    assert (result - offset) / scale == pytest.approx(deformed(BAR, FOOT, (TOP, BEND)), abs=1e-3)
