"""The layers' tracks, brought into memory on a thread so that no frame waits for the disk."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.layers.blending import carry
from hand_puppet_nodes.motion.layers.mix import Mix, between, stamp_of, standing
from hand_puppet_nodes.motion.layers.stack import Layer, Stack
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.tracks import POSES


def read_track(store: Store, layer: Layer) -> Floats:
    """Empty, if its rows do not fit together."""
    rows = [pose.joints for pose in store.read(layer.id, POSES)]
    return np.array(rows if len({row.shape for row in rows}) == 1 else [], np.float32)


class Shelf:
    def __init__(self, project: Project) -> None:
        self._project, self._pool = project, ThreadPoolExecutor(1)
        self._tracks: dict[int, Future[Floats]] = {}
        self._rest: tuple[int, Future[Floats]] | None = None

    def mix(self, rig: Rig, stack: Stack) -> Mix | None:
        """None until all that it needs has been read."""
        if self._rest is None or self._rest[0] != rig.id:
            self._rest = rig.id, self._pool.submit(_warmed_up, rig)
        for layer in stack.layers:
            if layer.id not in self._tracks:
                self._tracks[layer.id] = self._pool.submit(self._read, layer)
        rest, tracks = self._rest[1], {one.id: self._tracks[one.id] for one in stack.layers}
        if not all(work.done() for work in (rest, *tracks.values())):
            return None
        return Mix(rig, rest.result(), stack, {key: work.result() for key, work in tracks.items()})

    def keep(self, layer: Layer, rows: list[Floats]) -> None:
        self._tracks[layer.id] = Future()
        self._tracks[layer.id].set_result(np.array(rows))

    def copy(self, number: int, rig: int, rows: Iterable[Floats]) -> Future[Floats]:
        """Into the project, as the track of a layer that has yet to be listed."""
        self._tracks[number] = self._pool.submit(self._write, number, rig, rows)
        return self._tracks[number]

    def empty(self) -> None:
        self._tracks = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _read(self, layer: Layer) -> Floats:
        self._project.saver.save_now()
        return read_track(self._project.store, layer)

    def _write(self, number: int, rig: int, rows: Iterable[Floats]) -> Floats:
        self._project.saver.save_now()
        track = np.array([*rows], np.float32)
        for frame, joints in enumerate(track):
            self._project.append(number, POSES, Pose(stamp_of(frame), rig, joints))
        return track


def _warmed_up(rig: Rig) -> Floats:
    """The pose under all layers, having compiled what playing and recording them calls."""
    rest = standing(rig)
    mix, pose = Mix(rig, rest, Stack(), {}), Pose(0, rig.id, rest)
    carry(mix.armature, mix.mark_at(0), between(pose, pose, 0))
    return rest
