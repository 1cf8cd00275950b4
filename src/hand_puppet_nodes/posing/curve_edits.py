"""Changing the values and the handles of keys, in the units that their curves are shown in."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, units
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.posing import curves
from hand_puppet_nodes.posing.channels import AXES, Channel
from hand_puppet_nodes.posing.curve_reader import CENTIMETRES, CurveReader, unit_of
from hand_puppet_nodes.posing.dragging import Pull, changed_rows, repeated
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.key import FREE, Key, Tangent, signs_of
from hand_puppet_nodes.posing.timeline import Timeline

_STEP = 0.25  # frames over which a slope is measured
_STILL = 0.05  # centimetres a frame


class CurveEdit:
    """A series of edits to keys, each on the result of the last. `timeline` gives the outcome."""

    def __init__(self, editor: KeyEditor, reader: CurveReader) -> None:
        self._editor, self._reader, self._space = editor, reader, reader.space
        self._player, self._keys = editor.player, dict[int, Key]()

    def timeline(self) -> Timeline:
        return self._player.timeline.with_keys(self._keys.values())

    def change(
        self, selection: Mapping[str, Iterable[int]], scale: float, new: Callable[[float], float]
    ) -> None:
        """Maps each selected value through `new`, and multiplies its slopes by `scale`."""
        reader, chosen = self._reader, self._chosen(selection)
        if not chosen:
            raise PuppetError("those curves have no keys there")
        for (channel, frame), axes in chosen.items():
            at = np.array([frame], float)
            (old,) = reader.values(channel, at)
            values = np.array(
                [new(one) if n in axes else one for n, one in enumerate(old.tolist())]
            )
            self._set_value(channel, frame, old, values)
            if scale != 1:
                slopes = reader.slopes(channel, at)[:, 0]
                grown = slopes * np.where(np.isin(range(len(old)), axes), scale, 1)
                self._set_slopes(channel, frame, values, slopes, grown, frees=False)

    def set_handles(self, name: str, frame: int, sides: Mapping[int, float]) -> None:
        """Sets the slope into the key (side 0) or out of it (1), which makes its tangent free."""
        channel, at = self._reader.tree.channel(name), np.array([frame], float)
        if len(channel.axes) > 1:
            raise PuppetError(f"give one curve, such as {name}.x")
        if not self._reader.keys(name, frame, frame):
            raise PuppetError(f"{name} has no key at frame {frame}")
        (values,), old = self._reader.values(channel, at), self._reader.slopes(channel, at)[:, 0]
        slopes = old.copy()
        slopes[[*sides], channel.axes[0]] = [*sides.values()]
        self._set_slopes(channel, frame, values, old, slopes, frees=True)

    def level(self, selection: Mapping[str, Iterable[int]]) -> None:
        """Flattens the selected curves at their keys, even a hand's that only the body moves."""
        for (channel, frame), axes in self._chosen(selection).items():
            at = np.array([frame], float)
            if abs((old := self._reader.slopes(channel, at)[:, 0])[:, axes]).max() > _STILL:
                (values,), new = self._reader.values(channel, at), old.copy()
                new[:, axes] = 0
                self._set_slopes(channel, frame, values, old, new, frees=True)

    def _chosen(
        self, selection: Mapping[str, Iterable[int]]
    ) -> dict[tuple[Channel, int], list[int]]:
        """The axes that are selected of each channel's keys."""
        reader, chosen = self._reader, dict[tuple[Channel, int], list[int]]()
        for name, frames in selection.items():
            if reader.tree.is_part(name):
                raise PuppetError(f"{name} has no one value; give a curve such as head.rotation.z")
            channel = reader.tree.channel(name)
            for frame in {*frames} & {*reader.keys(name, 0, np.inf)}:
                chosen.setdefault((channel.whole, frame), []).extend(channel.axes)
        return chosen

    def _key(self, frame: int) -> Key:
        return self._keys.get(frame) or self._player.timeline.by_frame[frame]

    def _set_value(self, channel: Channel, frame: int, old: Floats, new: Floats) -> None:
        key = self._key(frame)
        if channel.kind == "value":
            value = float(new[0]) / unit_of(channel.name)
            self._keys[frame] = replace(key, values={**key.values, channel.name: value})
            return
        if channel.kind == "rotation":
            local_pose, rows = self._turned(key.local_pose, channel.joint, new)
        else:
            was = self._player.local_pose(frame)
            was = np.where(key.rows[:, None], key.local_pose, was) if frame in self._keys else was
            local_pose, rows = self._pulled(frame, was, channel.joint, new - old)
        made = self._player.key(frame, local_pose, rows).over(key)
        self._keys[frame] = replace(made, values=key.values, tangents=key.tangents)

    def _set_slopes(
        self, channel: Channel, frame: int, values: Floats, old: Floats, new: Floats, frees: bool
    ) -> None:
        key = self._key(frame)
        if channel.kind == "value":
            kind = FREE if frees else key.tangent(channel.name).kind
            tangent = Tangent(kind, *(new[:, 0] / unit_of(channel.name)).tolist())
            self._keys[frame] = replace(key, tangents={**key.tangents, channel.name: tangent})
            return
        now = np.where(key.rows[:, None], key.local_pose, self._player.blended(frame))
        if channel.kind == "position":  # with any joint of its limb that has no key there
            limb = self._space.rows(self._reader.tree.keyed(f"#{channel.joint}.position").rows)
            key = key.over(self._player.key(frame, now, limb))
        slopes, rows = self._player.slopes(frame), np.zeros_like(key.rows)
        for side, step in enumerate((-_STEP, _STEP)):
            if channel.kind == "rotation":
                (start, own), (end, _) = (
                    self._turned(now, channel.joint, values + way * new[side] * 0.01)
                    for way in (-1, 1)
                )
                slopes[side, own] = ((end - start) / 0.02)[own]
            else:
                near = now + step * slopes[side]
                near[:-1] = units(near[:-1])
                (start, _), (end, own) = (
                    self._pulled(frame, near, channel.joint, way * step * (new - old)[side])
                    for way in (0, 1)
                )
                slopes[side, own] += ((end - start) / step)[own]
            rows |= own & key.rows
        kinds = np.where(
            rows & frees & (key.row_kinds != curves.FITTED), curves.FREE, key.row_kinds
        )
        key = replace(key, slopes=np.where(rows[:, None], slopes, key.all_slopes))
        self._keys[frame] = key.with_kinds(kinds)

    def _turned(self, stored: Floats, joint: int, angles: Floats) -> tuple[Floats, Flags]:
        """Returns the local pose with a joint's Euler angles set, and the row that changed."""
        order, own = self._reader.tree.euler_order(joint), self._space.flipped(stored.copy())
        ordered = angles[[*map(AXES.index, order)]]
        own[joint] = Rotation.from_euler(order, ordered, degrees=True).as_quat()
        own = self._space.flipped(own)
        return own * signs_of(own, stored), self._space.rows(np.arange(len(own)) == joint)

    def _pulled(self, frame: int, stored: Floats, joint: int, way: Floats) -> tuple[Floats, Flags]:
        """Returns the local pose with a joint moved by `way` centimetres, and the changed rows.

        It moves as in a drag on the stage, so planted feet stay and the floor holds.
        """
        editor, space, body = self._editor, self._space, self._editor.body
        shown, way = space.shown(frame, stored), way @ self._reader.placement[:, :3] / CENTIMETRES
        if body.anatomy.joints[1:]:
            pull = Pull.by(body, shown, joint, vec(way))
            after = repeated(body, shown, [pull], editor.new_gesture(shown, alone=True))
            rows = changed_rows(body, shown, after)
            if limb := body.anatomy.ends.get(joint):
                rows &= np.isin(range(len(rows)), body.rig.skeleton.subtree(limb.top))
        else:
            after, rows = shown.copy(), np.array([False, True])
            after[-1, :3] += way
        after = space.stored(frame, after)
        return after * signs_of(after, stored), space.rows(rows)
