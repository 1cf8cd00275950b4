"""Solving a pose from everything that is held, between the first grab and the last release.

Each pose is solved afresh from the one at which the holds last changed, so a part that is dragged
away and back again leaves no trace.
"""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    LEFT,
    UP,
    ZERO,
    Vec,
    add,
    dot,
    length,
    moved,
    scale,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.grab import ROTATE, Grab
from hand_puppet_nodes.posing.key import signs_of
from hand_puppet_nodes.posing.whole_body import share_reach

_YIELDS = 12  # times that the hips may move towards a pin that is out of reach
_LEVERAGE = 6.0  # times as far as its holds move, that a joint may in one frame
_FASTEST, _LEVER = 0.1, 0.25  # leg lengths: what it may move in any case, and a rotation's arm


@dataclass
class _Hold:
    joint: int
    spot: Vec | None  # from the joint, at rest
    aside: Vec  # from the grab to where it wants the spot or the joint, in the world
    first: Grab
    latest: Grab

    @property
    def rotation(self) -> Quat:
        return normalised(multiply(self.latest.rotation, inverse(self.first.rotation)))

    @property
    def target(self) -> Vec:
        return add((self.spot and self.latest.point) or self.latest.position, self.aside)


class Gesture:
    """One drag by any number of hands or pointers. `lock` keeps planted feet in place."""

    def __init__(
        self,
        body: Body,
        local_pose: Floats,
        pins: frozenset[int],
        lock: bool,
        whole_body: bool = False,
    ) -> None:
        self._whole_body = whole_body and body.rig.is_humanoid
        self._body, self._anatomy, self._pins, self._lock = body, body.anatomy, pins, lock
        self.began, self.local_pose = local_pose, local_pose
        self.holds: dict[str, _Hold] = {}
        self._landed: dict[Limb, Floats] = {}
        self._pressing: list[Limb] = []
        self._overfolded = 0.0
        self._start_over()

    def press(self, joint: int, grab: Grab) -> None:
        self._start_over()
        spot, aside = ZERO, ZERO
        if grab.point and joint != self._anatomy.hips and joint not in self._anatomy.ends:
            place, facing = vec(self._world[joint]), quat(self._world[joint, 3:])
            skin = rotate(inverse(facing), sub(grab.point, place))
            spot = self._anatomy.handle(joint, skin)
            aside = rotate(facing, sub(spot, skin))
        on_bone = spot if length(spot) > 1e-4 else None
        self.holds[grab.client] = _Hold(joint, on_bone, aside if on_bone else ZERO, grab, grab)
        self._asked = self._setpoints()

    def move(self, grab: Grab) -> None:
        self.holds[grab.client].latest = grab

    def release(self, client: str) -> None:
        del self.holds[client]
        self._start_over()

    def solve(self) -> Floats:
        """Solves the pose for the holds' latest places."""
        self.local_pose = floor.lowest_clear(self._attempt, self._depth)
        if self._lock:  # what has come down on the floor stays where it first touched
            world, landed = self._body.placed(self.local_pose), self._landed
            self._landed = {limb: landed.get(limb, world[limb.end]) for limb in self._pressing}
        return self.local_pose

    def follow(self) -> None:
        """Like `solve`, but spreads a large jump of the pose over several frames.

        Such jumps cannot be avoided: any chain flips when dragged through its root, for example.
        """
        body, before, asked = self._body, self.local_pose, self._asked
        after, self._asked = self.solve(), self._setpoints()
        moves = np.linalg.norm(body.placed(after)[:, :3] - body.placed(before)[:, :3], axis=1)
        pull = np.linalg.norm(self._asked - asked, axis=1).max(initial=0)
        allowed = max(_LEVERAGE * pull, _FASTEST * body.rig.leg_length)
        if (farthest := moves.max()) > allowed:
            between = before + (signs_of(after, before) * after - before) * allowed / farthest
            between[:-1] /= np.linalg.norm(between[:-1], axis=1, keepdims=True)
            self.local_pose = floor.grounded(body, between)

    def _setpoints(self) -> Floats:
        """Each hold's target, and two more points that show its rotation, as (3 * holds, 3)."""
        levers = (scale(axis, _LEVER * self._body.rig.leg_length) for axis in (UP, LEFT))
        offsets = (ZERO, *levers)
        holds = self.holds.values()
        return np.reshape(
            [add(h.target, rotate(h.rotation, o)) for h in holds for o in offsets], (-1, 3)
        )

    def _start_over(self) -> None:
        self._base, self._world = self.local_pose, self._body.placed(self.local_pose)
        limbs = self._anatomy.limbs
        self._standing = [limb for limb in limbs if floor.touches(self._body, self._base, limb)]
        self._landed.clear()
        for hold in self.holds.values():  # one that fell short goes on from where it got to
            at = self._world[hold.joint]
            reached = add(vec(at), rotate(quat(at[3:]), hold.spot or ZERO))
            hold.first, hold.aside = hold.latest, add(hold.aside, sub(reached, hold.target))
        self._asked = self._setpoints()

    def _depth(self, attempt: Floats) -> float:
        return max(-self._body.lowest(attempt), self._overfolded)

    def _attempt(self, lift: float) -> Floats:
        """The pose for the present holds and pins, with the hips raised by `lift`."""
        held = {hold.joint: hold for hold in self.holds.values()}
        pins, offset = self._pins - held.keys(), np.array([0.0, 0.0, lift])
        for _ in range(_YIELDS):
            local_pose, misses = self._base.astype(float), [ZERO]
            if self._whole_body:
                self._join_in(local_pose, held, pins)
            for hold in held.values():
                self._move_hips(local_pose, hold)
            local_pose[-1, :3] += offset
            for joint in sorted({*held, *pins}):
                if joint in held:
                    self._follow(local_pose, held[joint], pins, vec(offset))
                else:
                    misses.append(self._keep(local_pose, joint, pins))
            if length(worst := max(misses, key=length)) < floor.SUNK / 4 or lift:
                break
            offset += worst
        busy = {self._anatomy.limb_of(joint) for joint in (*held, *pins)}
        self._overfolded, limbs = 0.0, self._anatomy.limbs
        self._pressing = [
            limb for limb in limbs if self._meet_floor(local_pose, limb, limb in busy)
        ]
        return local_pose

    def _join_in(self, local_pose: Floats, held: dict[int, _Hold], pins: frozenset[int]) -> None:
        """Lets the body help the hands reach, unless a part of the trunk is held or pinned."""
        anatomy, fixed = self._anatomy, {*held, *pins}
        wrists = {
            limb: hold.target
            for joint, hold in held.items()
            if (limb := anatomy.ends.get(joint))
            and not limb.is_leg
            and hold.latest.control != ROTATE
        }
        if wrists and all(anatomy.limb_of(j) or (j == anatomy.hips and j in pins) for j in fixed):
            legs = [limb for limb in self._standing if limb.is_leg and anatomy.hips not in pins]
            share_reach(self._body, local_pose, self._world, wrists, legs if self._lock else [])

    def _bones(self, joint: int, with_own: bool, pins: frozenset[int]) -> list[int]:
        """The chain that moves a joint, starting no higher than a pin."""
        bones = self._anatomy.chain(joint, with_own)
        return bones[max((at for at, bone in enumerate(bones) if bone in pins), default=0) :]

    def _move_hips(self, local_pose: Floats, hold: _Hold) -> None:
        joint, rotates = hold.joint, hold.latest.control == ROTATE
        if rotates or self._anatomy.chain(joint, hold.spot is not None):
            if joint == self._anatomy.hips:
                self._body.face(
                    local_pose, joint, multiply(hold.rotation, quat(self._world[joint, 3:]))
                )
            return
        hips = self._anatomy.hips
        self._body.face(local_pose, hips, multiply(hold.rotation, quat(self._world[hips, 3:])))
        local_pose[-1, :3] += np.subtract(hold.target, self._body.placed(local_pose)[joint, :3])

    def _follow(self, local_pose: Floats, hold: _Hold, pins: frozenset[int], offset: Vec) -> None:
        body, joint = self._body, hold.joint
        if hold.latest.control == ROTATE:
            if joint != self._anatomy.hips:
                body.face(
                    local_pose, joint, multiply(hold.rotation, body.facing(local_pose, joint))
                )
            return
        if not (bones := self._bones(joint, hold.spot is not None, pins)):
            return
        root = body.placed(local_pose)[bones[0]]
        # The trunk yields with the hips, or each would chase the other away from a pin.
        target = hold.target if self._anatomy.limb_of(joint) else add(hold.target, offset)
        twist = _twist(hold.rotation, unit(sub(target, vec(root)), DOWN))
        body.face(local_pose, bones[0], multiply(twist, quat(root[3:])))

        def attempt(lift: float) -> Floats:
            reaching = local_pose.copy()
            body.reach(reaching, bones, joint, moved(target, UP, lift), hold.spot or ZERO)
            return reaching

        if limb := self._anatomy.ends.get(joint):
            local_pose[:] = attempt(0.0)
            # A foot stays as level as it was, and a hand goes with its forearm.
            carried = multiply(inverse(twist), body.facing(local_pose, joint))
            unturned = quat(self._world[joint, 3:]) if limb.is_leg else carried
            body.face(local_pose, joint, multiply(hold.rotation, unturned))
        else:
            moving = [one for one in self._anatomy.part([joint]) if one != bones[0]] or [joint]
            yielding = {one for limb in self._anatomy.limbs for one in limb.extremity}
            firm = [one for one in moving if one not in yielding]
            local_pose[:] = floor.lowest_clear(attempt, lambda one: -body.lowest(one, firm))

    def _keep(self, local_pose: Floats, joint: int, pins: frozenset[int]) -> Vec:
        """Brings a pinned joint back to its place, and returns the shortfall."""
        place = self._world[joint]
        miss = self._body.reach(local_pose, self._bones(joint, False, pins), joint, vec(place))
        if joint in self._anatomy.ends or joint == self._anatomy.head:
            self._body.face(local_pose, joint, quat(place[3:]))
        return miss

    def _meet_floor(self, local_pose: Floats, limb: Limb, busy: bool) -> bool:
        """Keeps a limb on or above the floor. Returns whether the floor has stopped it."""
        body, world = self._body, self._body.placed(local_pose)
        before, now = self._world[limb.end], world[limb.end]
        if busy or (limb in self._standing and np.array_equal(before, now)):
            return floor.raise_end(body, local_pose, limb)
        if limb in self._standing:
            place, rotation = vec(before), quat(before[3:])
            if not self._lock:
                place = (float(now[0]), float(now[1]), place[2])
                rotation = multiply(
                    _twist(multiply(quat(now[3:]), inverse(rotation)), UP), rotation
                )
            self._stand(local_pose, world, limb, place, rotation)
            return floor.raise_end(body, local_pose, limb)
        if (depth := -floor.bottom(body, local_pose, limb)) <= floor.SUNK:
            return False
        if (landed := self._landed.get(limb)) is not None:
            self._stand(local_pose, world, limb, vec(landed), quat(landed[3:]))
        elif limb.is_leg:
            self._stand(local_pose, world, limb, moved(vec(now), UP, depth), quat(now[3:]))
        floor.raise_end(body, local_pose, limb)
        return True

    def _stand(
        self, local_pose: Floats, world: Floats, limb: Limb, place: Vec, rotation: Quat
    ) -> None:
        self._body.put(local_pose, limb, place, rotation)
        if limb.is_leg:
            self._overfolded = max(self._overfolded, floor.overfolded(world, limb, place))


def _twist(rotation: Quat, axis: Vec) -> Quat:
    x, y, z = scale(axis, dot(rotation[:3], axis))
    return (
        normalised((x, y, z, rotation[3]))
        if abs(rotation[3]) + length((x, y, z)) > 1e-9
        else IDENTITY
    )
