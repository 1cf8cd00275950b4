"""Selections for any mesh, a synthetic bar, and ARAP written plainly from its definition."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.deform.deformer import Deformer, VertexSelection
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.formats.meshes import read_mesh
from hand_puppet_nodes.formats.meshes.mesh import Mesh
from tests.support.data import data_file

MESHES = [
    *("decimated-knight.off", "cactus.off", "horse_quad.obj"),
    *("dino.off", "homer.off", "armadillo.off"),
]


@cache
def real_mesh(name):
    return read_mesh(data_file(f"meshes/{name}"))


def bar(rings=12):
    """An open tube of quads along z, three long."""
    square = [(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)]
    vertices = [(x, y, z) for z in np.linspace(0, 3, rings) for x, y in square]
    sides = [
        (4 * ring + at, 4 * ring + (at + 1) % 4) for ring in range(rings - 1) for at in range(4)
    ]
    return Mesh.of(vertices, [(a, b, b + 4, a + 4) for a, b in sides])


def ends(vertices):
    """The tenth at either end of its longest axis."""
    along = vertices[:, np.ptp(vertices, axis=0).argmax()]
    low, high = np.quantile(along, (0.1, 0.9))
    return np.flatnonzero(along <= low), np.flatnonzero(along >= high)


def rotation_about_middle(vertices, degrees=(30, 0, 35)):
    matrix, middle = np.eye(4), vertices.mean(axis=0)
    matrix[:3, :3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    matrix[:3, 3] = middle - matrix[:3, :3] @ middle
    return matrix


def moved(points, matrix):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def deformed(mesh, fixed, *handles, iterations=2000, **options):
    """Each handle is its vertices and its matrix."""
    groups = tuple(np.array(vertices, int) for vertices, _ in handles)
    selection = VertexSelection(np.array(fixed, int), groups, **options)
    deformer = Deformer(Surface(mesh.vertices, mesh.triangles), selection)
    deformer.move([matrix for _, matrix in handles])
    deformer.arap.converge(iterations)
    return deformer.shape()[0]


def energy(rest, triangles, places):
    """Of spokes and rims: each vertex's cell has every side of every triangle round it."""
    before, after = (
        one[triangles[:, [2, 0, 1]]] - one[triangles[:, [1, 2, 0]]] for one in (rest, places)
    )
    these, those = before[:, [1, 2, 0]], before[:, [2, 0, 1]]
    weights = -(these * those).sum(axis=2) / np.linalg.norm(np.cross(these, those), axis=2) / 2
    cells = np.zeros((len(rest), 3, 3))
    np.add.at(cells, triangles, np.einsum("te,tei,tej->tij", weights, after, before)[:, None])
    left, _, right = np.linalg.svd(cells)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    misses = after[:, None] - np.einsum("tvij,tej->tvei", (left @ right)[triangles], before)
    return (weights[:, None] * (misses**2).sum(axis=3)).sum() / 3
