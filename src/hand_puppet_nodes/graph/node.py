"""The base of every node: settings, typed topics, verbs, diagnostics and a door for threads."""

import statistics
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rcl_interfaces.msg import SetParametersResult
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from std_srvs.srv import Trigger

from hand_puppet_nodes.errors import PuppetError, plainly, printable
from hand_puppet_nodes.graph.parameters import declare_settings
from hand_puppet_nodes.graph.wires import Inlet, Outlet
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level, Status
from hand_puppet_nodes.messages.topics import DIAGNOSTICS, Topic
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)
T = TypeVar("T")
A = TypeVar("A", bound=Settings)

_MOST_WAITING = 256  # jobs posted by threads; beyond it the oldest are dropped
_COMPLAINT_SECONDS = 5.0
_SEVERITIES = {
    Level.OK: LoggingSeverity.INFO,
    Level.WARN: LoggingSeverity.WARN,
    Level.ERROR: LoggingSeverity.ERROR,
}


@dataclass(eq=False)
class _Chore:
    job: Callable[[], None]
    period: float
    due: float


class PuppetNode(Node, Generic[S]):  # type: ignore[misc]
    """A subclass fills in the hooks `set_up`, `start`, `apply`, `state` and `stop`."""

    NAME: ClassVar[str]
    DEFAULTS: S

    def __init__(self, arguments: list[str] | None = None) -> None:
        super().__init__(self.NAME, cli_args=arguments)
        self.settings: S = declare_settings(self, self.DEFAULTS)
        self._inlets: list[Inlet[Any]] = []
        self._jobs: deque[Callable[[], None]] = deque(maxlen=_MOST_WAITING)
        self._doorbell = self.create_guard_condition(lambda: None)
        self._delays: deque[int] = deque(maxlen=10_000)
        self._reported, self._drops = time.monotonic(), 0
        self._complaint, self._complained = "", -_COMPLAINT_SECONDS
        self._faults: set[object] = set()
        self._diagnostics = Outlet(self, DIAGNOSTICS)
        self._chores: list[_Chore] = []
        self.every(1.0, self._report)
        self.add_on_set_parameters_callback(self._change_settings)
        self.set_up()

    def set_up(self) -> None:
        """Wire topics and take resources. A PuppetError stops the launch."""

    def start(self) -> None:
        """Every node of this process is set up."""

    def apply(self, settings: S) -> None:
        """Take changed settings, or refuse them with a PuppetError."""

    def change(self, values: Mapping[str, object]) -> None:
        """Parameters are being set."""
        self.apply(settings := self.settings.updated(values))
        self.settings = settings

    def state(self) -> tuple[Level, str]:
        return Level.OK, "Running"

    def stop(self) -> None:
        """End threads and give resources back."""

    def now(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def outlet(self, topic: Topic[T]) -> Outlet[T]:
        return Outlet(self, topic)

    def listen(
        self,
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object] = lambda: True,
    ) -> Inlet[T]:
        """While it is not `wanted`, a message from another process is not even decoded."""
        inlet = Inlet(self, topic, receive, wanted)
        self._inlets.append(inlet)
        return inlet

    def every(self, seconds: float, job: Callable[[], None]) -> Callable[[], None]:
        """Repeat `job` in real time, whatever the ROS clock does. Returns a way to cancel it."""
        self._chores.append(chore := _Chore(job, seconds, time.monotonic() + seconds))
        return lambda: self._chores.remove(chore)

    def after(self, seconds: float, job: Callable[[], None]) -> None:
        def once() -> None:
            cancel()
            job()

        cancel = self.every(seconds, once)

    def verb(self, name: str, act: Callable[[], str]) -> None:
        """A Trigger service under the node's name. `act` says what it did, or raises."""

        def serve(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                with plainly():
                    response.success, response.message = True, act()
            except Exception as error:
                response.success, response.message = False, self._explain(error)
            return response

        self.create_service(Trigger, f"~/{name}", serve)

    def verb_with(self, name: str, defaults: A | Callable[[], A], act: Callable[[A], str]) -> None:
        """The same with named arguments, which are checked as settings are."""

        def serve(request: Any, response: Any) -> Any:
            # As text, so that a take may be given as 3 or "3", and be named 007.
            given = {p.name: str(parameter_value_to_python(p.value)) for p in request.parameters}
            try:
                with plainly():
                    present = defaults() if callable(defaults) else defaults
                    response.result.reason = act(present.updated(given))
                response.result.successful = True
            except Exception as error:
                response.result.reason = self._explain(error)
            return response

        self.create_service(SetParametersAtomically, f"~/{name}", serve)

    def post(self, job: Callable[[], None]) -> None:
        """Run `job` on the spinning thread. The one method that other threads may call."""
        self._drops += len(self._jobs) == _MOST_WAITING
        self._jobs.append(job)
        self._doorbell.trigger()

    def count_frame(self, stamp: int) -> None:
        """For the rate and latency in the diagnostics."""
        self._delays.append(self.now() - stamp)

    def skip(self, count: int) -> None:
        self._drops += count  # with no warning, since nothing is at fault

    def drop(self, reason: str) -> None:
        self.skip(1)
        self.complain(reason)

    def survive(self, error: Exception, outcome: str) -> None:
        """One message or job must not end the graph, and a recording with it."""
        self.drop(f"{outcome}: {self._explain(error)}")

    def complain(self, complaint: str) -> None:
        if time.monotonic() - self._complained > _COMPLAINT_SECONDS:
            self._complaint, self._complained = printable(complaint), time.monotonic()
            self.log(self._complaint, Level.WARN)

    def log(self, message: str, level: Level = Level.OK) -> None:
        self._log_verbatim(printable(message), level)

    def close(self) -> None:
        self.stop()
        for inlet in self._inlets:
            inlet.close()
        self.destroy_node()

    def next_due(self) -> float:
        return min([chore.due for chore in self._chores])

    def run_jobs(self) -> None:
        for _ in range(len(self._jobs)):
            self._run(self._jobs.popleft())
        now = time.monotonic()
        for chore in [chore for chore in self._chores if chore.due <= now]:
            chore.due = max(chore.due + chore.period, now + chore.period / 2)
            self._run(chore.job)

    def _log_verbatim(self, text: str, level: Level) -> None:
        # rclpy's logger looks through every module for its caller, which holds up a dozen frames.
        name = self.get_logger().name
        rclpy_implementation.rclpy_logging_rcutils_log(_SEVERITIES[level], name, text, "", "", 0)

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self.survive(error, "Left a job undone")

    def _explain(self, error: Exception) -> str:
        """A fault of ours is also logged in full, the first time."""
        if isinstance(error, PuppetError):
            return str(error)
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        if (frame.f_code, line) not in self._faults:
            self._faults.add((frame.f_code, line))
            self._log_verbatim("".join(traceback.format_exception(error)), Level.ERROR)
        return f"a fault of Hand Puppet's ({type(error).__name__}); its log has the details"

    def _change_settings(self, parameters: list[Any]) -> SetParametersResult:
        values = {one.name: one.value for one in parameters if one.name in self.settings.rules()}
        try:
            if values:
                with plainly():
                    self.change(values)
        except Exception as error:
            return SetParametersResult(successful=False, reason=self._explain(error))
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        now = time.monotonic()
        values = {"rate_hz": f"{len(self._delays) / (now - self._reported):.1f}"}
        if self._delays:
            values["latency_ms"] = f"{statistics.median(self._delays) / 1e6:.2f}"
        values["drops"] = str(self._drops)
        self._delays.clear()
        self._reported = now
        level, message = self.state()
        if level is Level.OK and now - self._complained < _COMPLAINT_SECONDS:
            level, message = Level.WARN, self._complaint
        status = Status(self.get_fully_qualified_name(), level, message, values)
        self._diagnostics.send(Diagnostics(self.now(), [status]))
