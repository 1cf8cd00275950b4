"""Loading the stage's rigs and motion on a thread, so that no frame waits for the disk."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.jobs.worker import outcome
from hand_puppet_nodes.project.assets import keys_on, read_rig, read_samples
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.shot.model import KeysSource, ShotModel
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.sources import Assets, KeySampler, Need, needs


class Loader:
    def __init__(self, project: Project, jobs: JobQueue) -> None:
        self._project, self._jobs, self._pool = project, jobs, ThreadPoolExecutor(1)
        self.assets = Assets()
        self.problems: dict[Need | int, str] = {}  # why a source or a rig failed to load
        self._reading: dict[Need | int, Future[Any]] = {}
        self._retargeting: dict[Need, str] = {}

    @property
    def jobs(self) -> Collection[str]:
        """The ids of the retargeting jobs that the loader has started."""
        return self._retargeting.values()

    def is_pending(self, wanted: Need | int) -> bool:
        known = wanted in self.assets.sources or wanted in self.assets.rigs
        rig = wanted if isinstance(wanted, int) else wanted.rig
        return not (known or wanted in self.problems or rig in self.problems)

    def load(self, shot: ShotModel) -> bool:
        """Collects what has been read, and asks for the rest. Returns whether anything arrived."""
        came = self._collect()
        for actor in shot.actors:
            if self.is_pending(actor.rig) and actor.rig not in self._reading:
                self._read(actor.rig, self._read_rig, actor.rig)
        for strip, need in needs(shot):
            is_asked = need in self._reading or need in self._retargeting
            if self.is_pending(need) and not is_asked and (rig := self.assets.rigs.get(need.rig)):
                came |= self._ask(strip.name, need, rig)
        return came

    def finish(self, shot: ShotModel) -> None:
        """Waits until everything is loaded, except what needs a retargeting job."""
        while self.load(shot) | bool(self._reading):
            wait(self._reading.values())

    def keep_only(self, *shots: ShotModel) -> None:
        """Forgets whatever these shots do not use, including failures, so those are tried again."""
        wanted = {one for shot in shots for _, one in wanted_by(shot)}
        known: list[dict[Any, Any]] = [self.assets.rigs, self.assets.sources, self.problems]
        for things in known:
            for key in things.keys() - wanted:
                del things[key]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _ask(self, name: str, need: Need, rig: ActorRig) -> bool:
        project, source = self._project, need.source
        if not isinstance(source, KeysSource):
            work = project.work
            self._read(need, lambda: read_samples(project.store, work, source, rig.rig) or name)
            return False
        try:
            timeline = project.keys(source)
        except PuppetError as error:
            self.problems[need] = str(error)
            return True
        if timeline.rig.id == need.rig:
            self.assets.sources[need] = KeySampler(timeline, rig, need.additive)
        else:
            self._read(need, keys_on, project.store, timeline, rig, need.additive)
        return timeline.rig.id == need.rig

    def _read(self, wanted: Need | int, read: Callable[..., object], *arguments: object) -> None:
        def saved_first() -> object:
            self._project.saver.save_now()
            return read(*arguments)

        self._reading[wanted] = self._pool.submit(outcome, saved_first)

    def _read_rig(self, number: int) -> ActorRig:
        return read_rig(self._project.store, self._project.rig(number))

    def _collect(self) -> bool:
        done = [wanted for wanted, work in self._reading.items() if work.done()]
        for wanted in done:
            state, result = self._reading.pop(wanted).result()
            if state != "done":
                self.problems[wanted] = result
            elif isinstance(wanted, int):
                self.assets.rigs[wanted] = result
            elif isinstance(result, str):
                self._retarget(result, wanted)
            else:
                self.assets.sources[wanted] = result
        return bool(done)

    def _retarget(self, name: str, need: Need) -> None:
        def fail(problem: str) -> None:
            self._retargeting.pop(need, None)
            self.problems[need] = problem

        project = self._project
        try:
            job = self._jobs.start(
                f"Fitting {name} to {project.rig(need.rig).name}",
                "pipeline.sources:retarget_source",
                *(project.store, project.work, need.source, need.rig),
                first=project.require_saved,
                then=lambda _: self._retargeting.pop(need) and "",
                failed=fail,
                cancelled=lambda: fail("fitting it to the character was cancelled"),
            )
            self._retargeting[need] = job.id
        except PuppetError as error:
            fail(str(error))


def wanted_by(shot: ShotModel) -> Iterator[tuple[str, Need | int]]:
    """Each rig and source, with the name of what plays it."""
    yield from ((actor.name, actor.rig) for actor in shot.actors)
    yield from ((strip.name, need) for strip, need in needs(shot))
