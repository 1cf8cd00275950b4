"""Drawing a reduction's key poses side by side, above the curve that chose them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.motion.line_of_action import bernstein, control_weights
from hand_puppet_nodes.motion.motion import FRAME
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.pipeline.reduction import Reduction
from hand_puppet_nodes.rig.roles import SIDES

_FINE = 2  # drawn this much larger, for smooth lines
_WIDTH, _MARGIN, _HEADING, _POSES, _CURVE, _ROW = 1600, 40, 84, 210, 80, 390
_ACROSS, _MOST_ROWS = 12, 8
_NIGHT, _TEXT, _MUTED, _LINE, _ACCENT = "#121118", "#efe9df", "#a59d90", "#34323c", "#f0b45f"
_SIDES = {"left": "#58a6ff", "right": "#ff6257"}
_GUIDES = {
    "optimal": "The curve is the worst joint's error.",
    "mutual-information": "The curve is the localised mutual information; keys are at its minima.",
    "line-of-action": "The curve is the line of action's boldness; keys are at its maxima.",
}


def key_picture(reduction: Reduction) -> bytes:
    """A PNG of the key poses, or of the first 96 if there are more."""
    keys, name = reduction.curves.frames, reduction.applied.footage.name[:80]
    shown = keys[: _ACROSS * _MOST_ROWS]
    rows = np.array_split(shown, -(-len(shown) // _ACROSS))
    sheet = _Sheet(reduction, shown, _HEADING + len(rows) * _ROW)
    title = f"{name}: {len(keys)} keys, worst error {1000 * reduction.errors.max():.1f} mm"
    title += f" (the first {len(shown)} are shown)" * (len(shown) < len(keys))
    sheet.text((_MARGIN, 34), printable(title), 22, _TEXT, "lm")
    bars = " The bars are the left and right foot's contacts." * bool(reduction.applied.contacts)
    sheet.text((_MARGIN, 62), _GUIDES[reduction.keying.method] + bars, 14, _MUTED, "lm")
    ends = [row[0] for row in rows[1:]] + [shown[-1]]
    for number, (row, end) in enumerate(zip(rows, ends, strict=True)):
        sheet.row(row, int(end), _HEADING + number * _ROW)
    content = io.BytesIO()
    sheet.image.reduce(_FINE).save(content, "PNG")
    return content.getvalue()


class _Sheet:
    def __init__(self, reduction: Reduction, shown: Indices, height: int) -> None:
        self.image = Image.new("RGB", (_WIDTH * _FINE, height * _FINE), _NIGHT)
        self._pen, self._applied = ImageDraw.Draw(self.image), reduction.applied
        self._method, self._motion = reduction.keying.method, reduction.applied.footage.plain
        guide = reduction.errors.max(axis=1) if self._method == "optimal" else reduction.guide
        self._guide = (guide - guide.min()) / max(float(np.ptp(guide)), 1e-12)
        self._joints = np.flatnonzero(self._motion.kinds != FRAME)
        self._view = self._widest_view(shown)
        flat = self._motion.world[shown][:, self._joints, :3] @ self._view
        self._floor = float(flat[..., 1].min())
        cell = (_WIDTH - 2 * _MARGIN) / min(len(shown), _ACROSS)
        tall, wide = float(np.ptp(flat[..., 1])), float(np.ptp(flat[..., 0], axis=1).max())
        self._scale = min((_POSES - 15) / max(tall, 1e-6), 1.15 * cell / max(wide, 1e-6))

    def text(
        self, at: tuple[float, float], words: str, size: int, colour: str, anchor: str
    ) -> None:
        font = ImageFont.load_default(size * _FINE)
        self._pen.text((at[0] * _FINE, at[1] * _FINE), words, colour, font, anchor)

    def row(self, keys: Indices, end: int, top: int) -> None:
        times, floor, span = self._motion.times, top + _POSES, _WIDTH - 2 * _MARGIN
        frames, bottom = np.arange(keys[0], end + 1), floor + 56 + _CURVE
        across = _MARGIN + span * (times - times[keys[0]]) / max(times[end] - times[keys[0]], 1e-9)
        curve = np.column_stack([across, bottom - _CURVE * self._guide])
        self._line([(_MARGIN, floor), (_WIDTH - _MARGIN, floor)], _LINE, 1)
        for lane, side in enumerate(SIDES if self._applied.contacts else ()):
            down = self._applied.contacts[side + "Foot"] | self._applied.contacts[side + "Toes"]
            for run in runs(down[frames]):
                self._line(
                    [(x, bottom + 12 + 7 * lane) for x in across[frames[run][[0, -1]]]],
                    _SIDES[side],
                    3,
                )
        self._line(curve[frames], _MUTED, 1.5)
        for place, key in enumerate(keys):
            middle = _MARGIN + span * (place + 0.5) / len(keys)
            self._pose(key, middle, floor)
            self.text((middle, floor + 14), f"{times[key]:.2f} s", 13, _MUTED, "mm")
            self._line([(middle, floor + 26), (across[key], floor + 50), curve[key]], _LINE, 1)
            self._dot(curve[key], 4, _ACCENT)

    def _pose(self, frame: int, middle: float, floor: float) -> None:
        motion, roles = self._motion, self._applied.roles
        flat = motion.world[frame, :, :3] @ self._view
        centre = (flat[self._joints, 0].min() + flat[self._joints, 0].max()) / 2
        points = (middle, floor) + (flat - (centre, self._floor)) * (self._scale, -self._scale)
        skeleton = skeleton_in(motion, motion.poses[frame])
        colours: dict[int, str] = {}
        for side in SIDES if roles else ():
            for top in (roles[side + "UpperArm"], roles[side + "UpperLeg"]):
                colours |= dict.fromkeys(skeleton.subtree(top)[1:], _SIDES[side])
        for joint in skeleton.subtree(roles["hips"])[1:] if roles else self._joints.tolist():
            if joint in self._joints and motion.parents[joint] in self._joints:
                self._line(points[[motion.parents[joint], joint]], colours.get(joint, _TEXT), 2.5)
        if roles:
            self._dot(
                points[roles["head"]],
                0.035 * self._scale * skeleton.distance(roles["head"], roles["hips"]) + 4,
                _TEXT,
            )
        for controls in (
            control_weights(skeleton, roles) if self._method == "line-of-action" else ()
        ):
            self._line(bernstein(np.linspace(0, 1, 32)) @ controls @ points, _ACCENT, 2)

    def _widest_view(self, keys: Indices) -> Floats:
        """The (3, 2) projection onto the picture, from the side on which the poses differ most."""
        plan = self._motion.world[keys][:, self._joints, :2].astype(float)
        plan -= plan.mean(axis=1, keepdims=True)
        spread = (plan - plan.mean(axis=0)).reshape(-1, 2)
        x, y = np.linalg.eigh(spread.T @ spread)[1][:, -1]
        onward = np.diff(
            self._motion.world[keys[[0, -1]]][:, self._joints, :2].mean(axis=1), axis=0
        )[0]
        heading = np.arctan2(y, x) + np.pi * (onward @ (x, y) < 0) + 0.35  # a little from the front
        return np.array([[np.cos(heading), 0], [np.sin(heading), 0], [0, 1]])

    def _line(self, points: Floats | list[tuple[float, float]], colour: str, width: float) -> None:
        self._pen.line(
            (np.array(points) * _FINE).ravel().tolist(), colour, round(width * _FINE), "curve"
        )

    def _dot(self, at: Floats, radius: float, colour: str) -> None:
        self._pen.ellipse((np.r_[at - radius, at + radius] * _FINE).tolist(), colour)
