"""Making a rig from a clip's own skeleton, so that its parts can be named."""

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.collision_shapes import measure_collision_shapes, measure_creature
from hand_puppet_nodes.rig.creature import stand_creature
from hand_puppet_nodes.rig.humanoid import placement
from hand_puppet_nodes.rig.rig import NOT_HUMANOID, MeshSource, Rig
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.rig.skin import NO_SKIN


def rig_in(motion: Motion, roles: Roles, standing: Floats) -> Rig:
    """A rig of the motion's nodes in the pose `standing`. Empty `roles` make it a creature."""
    skeleton, problem = skeleton_in(motion, standing), "" if roles else NOT_HUMANOID
    if roles:
        stood = placement(skeleton, NO_SKIN, roles)
    else:
        roles, stood = stand_creature(skeleton, NO_SKIN, {})
    skeleton = skeleton.placed(stood)
    measure = measure_creature if problem else measure_collision_shapes
    mesh = MeshSource("", [], stood.tolist())
    return Rig(0, "the clip", skeleton, roles, measure(skeleton, NO_SKIN, roles), mesh, problem)
