"""`handpuppet deform`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import AsJson, print_report
from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import check_output, write_atomically


def deform(
    mesh: Annotated[Path, typer.Argument(help="An OBJ, OFF, PLY, STL or GLB file.")],
    handles: Annotated[
        Path,
        typer.Option(
            metavar="JSON", help="A file that says which vertices stay, and how the others move."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The bent mesh, in any of the same formats.")
    ],
    iterations: Annotated[
        int,
        typer.Option(
            min=0, max=1_000_000, help="The most iterations to run, if the mesh has not settled."
        ),
    ] = 2000,
    up: Annotated[
        str,
        typer.Option(metavar="[-]x|y|z", help="The mesh's upward axis, if it is guessed wrongly."),
    ] = "auto",
    as_json: AsJson = False,
) -> None:
    """Bend a mesh by its handles, as rigidly as possible."""
    from hand_puppet_nodes.deform.deformer import Deformer
    from hand_puppet_nodes.deform.standing import UPS, likely_up
    from hand_puppet_nodes.deform.surface import Surface
    from hand_puppet_nodes.formats.handles_file import read_handles
    from hand_puppet_nodes.formats.meshes import MESH_SUFFIXES, read_mesh, reshaped

    check_output(output, MESH_SUFFIXES, mesh, handles)
    if (up := up.lower().removeprefix("+")) not in ("auto", *UPS):
        raise PuppetError(f"--up must be one of {listing(UPS)}, not '{up}'")
    rest = read_mesh(mesh)
    selection, transforms = read_handles(handles, len(rest.vertices))
    with concerning(handles):
        deformer = Deformer(Surface(rest.vertices, rest.triangles), selection)
    deformer.move(transforms)
    taken, energy = deformer.converge(iterations)
    up = likely_up(rest.vertices, rest.suffix) if up == "auto" else up
    with concerning(mesh):
        content = reshaped(rest, *deformer.shape(), output.suffix.lower(), up)
    write_atomically(output, content)
    report = {"output": str(output), "vertices": len(rest.vertices), "faces": len(rest.sizes)}
    report |= {"free_vertices": deformer.free, "iterations": taken, "settled": taken < iterations}
    print_report(report | {"energy": float(f"{energy:.6g}")}, as_json)
