"""What the balance controller's kernel works on."""

from typing import NamedTuple

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, put_quat, quat
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.ik.goals import JOINT, ROTATION
from hand_puppet_nodes.ik.kernels import SolverSkeleton, goal_of
from hand_puppet_nodes.performance.marionette.stance import Stance

# Rows of the goals sent, and of the springs. The left of a pair is followed by the right.
HIPS, CHEST, HEAD, FEET, HANDS, ELBOWS = 0, 1, 2, 3, 5, 7


class Puppet(NamedTuple):
    """The balance controller's state. `stance`, `solids` and `masses` are constant."""

    stance: Stance
    body: SolverSkeleton
    footing: Record
    gait: Record
    solids: Record
    masses: Floats
    springs: Record
    ground: Floats  # the triangles that the gait's grid has indexed
    mass: Floats  # the centre of mass, from the mark
    sent: Floats  # the table of goals, from the mark
    placed: Floats  # the same in the world, and then the elbows' and any for the toes


@portable
def setpoint_for(puppet: Puppet, setpoints: Floats, row: int) -> tuple[Vec, bool]:
    """The position that is asked of one of the puppet's rows, and whether any is."""
    place, weight, _, _ = goal_of(setpoints, int(puppet.sent[row, JOINT]), puppet.body.rest)
    return place, weight > 0.0


@portable
def send_rotation(table: Floats, rest: Floats, row: int, rotation: Quat) -> None:
    """Sets the rotation of a goal's row, from its joint's rotation away from rest."""
    put_quat(table[row, ROTATION:], multiply(rotation, quat(rest[int(table[row, JOINT]), 3:])))
