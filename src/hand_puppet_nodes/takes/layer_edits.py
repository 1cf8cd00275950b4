"""Changes to a project's layers, each of which can be undone."""

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.takes.layer_verbs import Adjust, WhichLayer
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project


def adjust(project: Project, wish: Adjust) -> str:
    stack = project.stack
    layer = was = stack.find(wish.layer)
    place, done = stack.layers.index(layer), []
    if wish.name:
        if not 0 < len(name := printable(wish.name).strip()) <= LONGEST_NAME:
            raise PuppetError(f"a layer's name must have 1 to {LONGEST_NAME} characters")
        layer = replace(layer, name=name)
        done.append(f"Renamed {was.name} to {name}")
    if wish.mute != "keep":
        layer = replace(layer, muted=wish.mute == "true")
        done.append(f"{'Muted' if layer.muted else 'Unmuted'} {layer.name}")
    if wish.weight != -1:
        if wish.weight < 0:
            raise PuppetError("parameter 'weight' must be a number from 0 to 1")
        layer = replace(layer, weight=wish.weight)
        done.append(f"Changed the weight of {layer.name}")
    if wish.place >= 0:
        place = wish.place
        done.append(f"Moved {layer.name}")
    if not done:
        raise PuppetError("give a name, mute, weight or place")
    # A slider sends many weights, and one undo takes them all back.
    said, sliding = "; ".join(done), len(done) == 1 and wish.weight >= 0
    project.set_stack(said, stack.holding(layer, stack.rig, place), amend=sliding)
    return said


def delete(project: Project, wish: WhichLayer) -> str:
    layer = project.stack.find(wish.layer)
    rest = project.stack.without(layer)
    project.set_stack(said := f"Deleted {layer.name}", rest if rest.layers else Stack())
    return said


def clear(project: Project) -> str:
    project.stack.require_layers()
    project.set_stack(said := "Deleted all layers", Stack())
    return said
