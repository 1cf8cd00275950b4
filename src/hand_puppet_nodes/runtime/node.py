"""The base of every node: settings, topics, commands and diagnostics, on the bus it is given."""

import statistics
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future
from functools import partial
from posixpath import join
from typing import Any, ClassVar, Generic, TypeVar

from hand_puppet_nodes.commands import Command, commands_of
from hand_puppet_nodes.errors import PuppetError, plainly, printable
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level, Status
from hand_puppet_nodes.messages.topics import DIAGNOSTICS, Topic
from hand_puppet_nodes.runtime.bus import (
    SET_PARAMETERS,
    Arguments,
    Bus,
    NodeOptions,
    Service,
    ServiceReply,
)
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.runtime.topics import Publisher, Subscription
from hand_puppet_nodes.settings import Rule, Settings

S = TypeVar("S", bound=Settings)
T = TypeVar("T")

SIM_TIME = "use_sim_time"  # a parameter of every node

_SIM_TIME_RULE = Rule(False, "", None, (), False)
_MOST_WAITING = 256  # jobs posted by threads; beyond it the oldest are dropped
_COMPLAINT_SECONDS = 5.0


def checked_parameters(settings: Settings, values: Mapping[str, object]) -> dict[str, object]:
    """Checks parameters, and returns each as its setting's own type."""
    updated = settings.updated({name: v for name, v in values.items() if name != SIM_TIME})
    return {
        name: _SIM_TIME_RULE.checked(name, value) if name == SIM_TIME else getattr(updated, name)
        for name, value in values.items()
    }


class PuppetNode(Generic[S]):
    """A subclass fills in the hooks `set_up`, `start`, `apply`, `state` and `stop`."""

    NAME: ClassVar[str]
    DEFAULTS: S
    OFFERS: ClassVar[tuple[object, ...]] = ()  # the classes and modules with its other commands

    def __init__(self, bus: Bus, options: NodeOptions | None = None) -> None:
        self.bus, options = bus, bus.join(self, options or NodeOptions())
        self.namespace, self.remaps = options.namespace, options.remaps
        self.name = join(options.namespace, options.name)
        self.given = checked_parameters(self.DEFAULTS, options.parameters)  # by the launch
        self.sim_time = bool(self.given.pop(SIM_TIME, False))
        self.settings: S = self.DEFAULTS.updated(self.given)
        self._jobs: deque[Callable[[], None]] = deque(maxlen=_MOST_WAITING)
        self._delays: deque[int] = deque(maxlen=10_000)
        self._reported, self._drops = self.monotonic(), 0
        self._complaint, self._complained = "", self._reported - 2 * _COMPLAINT_SECONDS
        self.states: list[Callable[[], None]] = []  # each publishes a state, if that has changed
        self._faults: set[object] = set()
        self._diagnostics = self.publisher(DIAGNOSTICS)
        self.every(1.0, self.report)
        bus.serve(f"~/{SET_PARAMETERS}", Service(self, self.set_parameters, True))
        try:
            self.set_up()
            self.offer(self)
        except BaseException:
            bus.leave(self)
            raise
        bus.nodes.append(self)

    def set_up(self) -> None:
        """A hook that connects topics and takes resources. A PuppetError stops the launch."""

    def start(self) -> None:
        """A hook that is called once every node of this process is set up."""

    def apply(self, settings: S) -> None:
        """A hook that takes changed settings, or refuses them with a PuppetError."""

    def change(self, values: Mapping[str, object]) -> None:
        """Applies and stores parameters that are being set."""
        self.apply(settings := self.settings.updated(values))
        self.settings = settings

    def settled(self) -> Future[None] | None:
        """A hook for after a command succeeds. The reply waits for any Future that it returns."""
        return None

    def state(self) -> tuple[Level, str]:
        """A hook that gives the level and the message for the node's diagnostics."""
        return Level.OK, "Running"

    def facts(self) -> dict[str, str]:
        """A hook that gives more values for the node's diagnostics."""
        return {}

    def stop(self) -> None:
        """A hook that ends threads and releases resources."""

    def now(self) -> int:
        """The time in nanoseconds, for stamps. It follows /clock if `use_sim_time` is set."""
        return self.bus.simulated_time(self) if self.sim_time else self.bus.clock.now()

    def monotonic(self) -> float:
        """Seconds on the timers' clock."""
        return self.bus.clock.monotonic()

    def publisher(self, topic: Topic[T]) -> Publisher[T]:
        return self.bus.publisher(self, topic)

    def subscribe(
        self,
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object] = lambda: True,
    ) -> Subscription[T]:
        """Subscribes to a topic. While `wanted` returns false, no message is decoded."""
        return self.bus.subscribe(self, topic, receive, wanted)

    def every(self, seconds: float, job: Callable[[], None]) -> Callable[[], None]:
        """Repeats a job with this period. Returns a function that cancels it."""
        (timer := Timer(self, seconds, job)).switch(True)
        return partial(timer.switch, False)

    def after(self, seconds: float, job: Callable[[], None]) -> None:
        def once() -> None:
            cancel()
            job()

        cancel = self.every(seconds, once)

    @classmethod
    def commands(cls) -> dict[str, Command]:
        return commands_of(cls, *cls.OFFERS)

    def offer(self, holder: object, subject: Callable[[], object] | None = None) -> None:
        """Serves an object's commands; or a module's, which act on what `subject` gives."""
        for name, one in commands_of(holder if subject else type(holder)).items():
            act = partial(one.run, subject or (lambda: holder))
            self.bus.serve(f"~/{name}", Service(self, act, one.arguments is not None))

    def call(
        self, service: str, arguments: Arguments, replied: Callable[[ServiceReply], None]
    ) -> None:
        """Calls another node's command. `replied` later gets the answer or the error, once."""
        self.bus.call(self, service, arguments, replied)

    def answer(self, act: Callable[[], str | None]) -> ServiceReply:
        """Calls `act`, and returns its result or its error as a reply."""
        try:
            with plainly():
                return ServiceReply(True, act() or "")
        except Exception as error:
            return ServiceReply(False, self._explain(error))

    def respond(self, act: Callable[[], object], replied: Callable[[ServiceReply], None]) -> None:
        """Runs a command, and replies after publishing the states that it changed.

        The reply waits for any Future that the command or `settled` returns.
        """

        def reply(ok: bool, words: str) -> None:
            if self in self.bus.nodes:
                self.publish_states()
            replied(ServiceReply(ok, words))

        def follow(step: Callable[[], object], then: Callable[[Any], None]) -> None:
            try:
                with plainly():
                    result = step()
            except Exception as error:
                return reply(False, self._explain(error))
            if not isinstance(result, Future):
                return then(result)
            self.publish_states()  # which need not wait for it
            resume = partial(self.run_job, partial(follow, result.result, then))

            def done(_: object) -> None:
                self.bus.defer(resume)  # not posted, since a flood may drop that
                self.bus.wake()

            return result.add_done_callback(done)

        follow(act, lambda words: follow(self.settled, lambda _: reply(True, words or "")))

    def publish_states(self) -> None:
        for publish in self.states:
            self.run_job(publish)

    def set_parameters(self, values: Mapping[str, object]) -> str:
        """Sets the node's own parameters, all or none, through the bus so they can be read back."""
        checked, rules = checked_parameters(self.settings, values), self.settings.rules()
        if fixed := [name for name in checked if name in rules and rules[name].fixed]:
            raise PuppetError(f"parameter '{fixed[0]}' is read only at the start")
        if checked:
            self.bus.set_parameters(self, checked)
        return ""

    def take_parameters(self, values: Mapping[str, object]) -> None:
        """Applies parameters. The bus calls this when they are set."""
        if own := {name: v for name, v in values.items() if name in self.settings.rules()}:
            self.change(own)
        if isinstance(simulated := values.get(SIM_TIME), bool):
            self.sim_time = simulated

    def post(self, job: Callable[[], None]) -> None:
        """Runs `job` on the bus's thread. This is the only method that other threads may call."""
        self._drops += len(self._jobs) == _MOST_WAITING
        self._jobs.append(job)
        self.bus.wake()

    def count_frame(self, stamp: int) -> None:
        """Counts a frame towards the rate and the latency in the diagnostics."""
        self._delays.append(self.now() - stamp)

    def skip(self, count: int) -> None:
        self._drops += count  # with no warning, since nothing is at fault

    def drop(self, reason: str) -> None:
        self.skip(1)
        self.complain(reason)

    def survive(self, error: Exception, outcome: str) -> None:
        """Reports an error in one message or job, which must not end the graph or a recording."""
        self.drop(f"{outcome}: {self._explain(error)}")

    def complain(self, complaint: str) -> None:
        """Logs a warning and shows it in the diagnostics, unless there was one just before."""
        if self.monotonic() - self._complained > _COMPLAINT_SECONDS:
            self._complaint, self._complained = printable(complaint), self.monotonic()
            self.log(self._complaint, Level.WARN)

    def log(self, message: str, level: Level = Level.OK) -> None:
        self.bus.log(self, printable(message), level)

    def close(self) -> None:
        try:
            self.stop()
        finally:
            self.bus.leave(self)

    def run_jobs(self) -> None:
        for _ in range(len(self._jobs)):
            self.run_job(self._jobs.popleft())

    def run_job(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self.survive(error, "Left a job undone")

    def report(self) -> None:
        """Publishes the node's diagnostics."""
        now = self.monotonic()
        values = {"rate_hz": f"{len(self._delays) / max(now - self._reported, 0.001):.1f}"}
        if self._delays:
            values["latency_ms"] = f"{statistics.median(self._delays) / 1e6:.2f}"
        values |= {"drops": str(self._drops)} | self.facts()
        self._delays.clear()
        self._reported = now
        level, message = self.state()
        if level is Level.OK and now - self._complained < _COMPLAINT_SECONDS:
            level, message = Level.WARN, self._complaint
        self._diagnostics.send(Diagnostics(self.now(), [Status(self.name, level, message, values)]))

    def _explain(self, error: Exception) -> str:
        """An error in words for the user. A bug's traceback is also logged, the first time."""
        if isinstance(error, PuppetError):
            return str(error)
        if isinstance(error, CancelledError):
            return "it was cancelled"
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        if (frame.f_code, line) not in self._faults:
            self._faults.add((frame.f_code, line))
            self.bus.log(self, "".join(traceback.format_exception(error)), Level.ERROR)
        return f"a fault of Hand Puppet's ({type(error).__name__}); its log has the details"
