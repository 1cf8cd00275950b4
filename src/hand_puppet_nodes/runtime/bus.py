"""What a node is given, and the loop of its process. `LocalBus` and `RosBus` complete it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.fields import Build
from hand_puppet_nodes.messages.topics import Topic
from hand_puppet_nodes.runtime.compiling import Compiler
from hand_puppet_nodes.runtime.timer import Clock, Timer
from hand_puppet_nodes.runtime.topics import Publisher, Subscription, TopicEnds

if TYPE_CHECKING:
    from hand_puppet_nodes.bags.bag import BagChannel
    from hand_puppet_nodes.runtime.node import PuppetNode

T = TypeVar("T")

Arguments = Mapping[str, object] | None  # None for a command that takes none
Keep = Callable[["BagChannel", bytes], None]

SET_PARAMETERS = "set_parameters_atomically"  # a command of every node
LONGEST_WAIT = 0.05  # seconds, so that Python can handle a signal


@dataclass(frozen=True)
class NodeOptions:
    """The name, namespace, parameters and remappings that a launch gives a node."""

    name: str = ""  # empty for the node's default name
    namespace: str = "/"
    parameters: Mapping[str, object] = field(default_factory=dict)
    remaps: Sequence[tuple[str, str]] = ()


class ServiceReply(NamedTuple):
    ok: bool
    message: str  # the answer, or why not


class Service(NamedTuple):
    node: "PuppetNode[Any]"
    act: Callable[[Mapping[str, object]], object]
    takes_arguments: bool

    def answer(self, arguments: Arguments, replied: Callable[[ServiceReply], None]) -> None:
        if arguments and not self.takes_arguments:
            return replied(ServiceReply(False, "it takes no arguments"))
        return self.node.respond(partial(self.act, arguments or {}), replied)


class Bus(ABC):
    """A process's event loop, topics and services.

    One thread runs it, and others may call only `defer` and `wake`.
    """

    build: Build

    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = clock or Clock()
        self.compiler = Compiler()
        self.nodes: list[PuppetNode[Any]] = []
        self.timers: dict[Timer, float] = {}  # when each is next due
        self.routes: dict[tuple[str, str], TopicEnds] = {}
        self.services: dict[str, list[Service]] = {}
        self._deferred: deque[Callable[[], None]] = deque()
        self._idle = Lock()  # held, but from a `wake` until the work is looked for
        self._idle.acquire()

    def spin_once(self, longest: float = LONGEST_WAIT) -> None:
        """Waits for work, and does it: posted jobs, then timers, then messages and calls."""
        pause = min(self.timers.values(), default=inf) - self.clock.monotonic()
        busy = self._deferred or not self._idle.locked()
        self._wait(0.0 if busy else max(min(pause, longest), 0.0))
        self._idle.acquire(blocking=False)
        for node in self.nodes:
            node.run_jobs()
        now = self.clock.monotonic()
        for timer in [timer for timer, due in self.timers.items() if due <= now]:
            if self.timers.get(timer, inf) <= now:  # one before it may have switched it off
                timer.fire(now)
        for _ in range(len(self._deferred)):  # not what these add, which may never end
            self._deferred.popleft()()

    def defer(self, job: Callable[[], None]) -> None:
        """Queues a job. Messages and calls share this queue, and so stay in the order sent."""
        self._deferred.append(job)

    def wake(self) -> None:
        with suppress(RuntimeError):  # it has been woken already
            self._idle.release()

    def route(self, node: "PuppetNode[Any]", topic: Topic[Any]) -> TopicEnds:
        key = self.resolve(node, topic.name), topic.ros_type
        return self.routes.setdefault(key, TopicEnds(*key))

    def subscribe(
        self,
        node: "PuppetNode[Any]",
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object],
    ) -> Subscription[T]:
        return Subscription(node, topic, receive, wanted)

    def serve(self, name: str, service: Service) -> None:
        self.services.setdefault(self.resolve(service.node, name, True), []).append(service)

    def offers(self, node: "PuppetNode[Any]", service: str) -> bool:
        return bool(self.services.get(self.resolve(node, service, True)))

    def call(
        self,
        node: "PuppetNode[Any]",
        service: str,
        arguments: Arguments,
        replied: Callable[[ServiceReply], None],
    ) -> None:
        def reply(outcome: ServiceReply) -> None:
            if node in self.nodes:
                node.run_job(partial(replied, outcome))

        def ask() -> None:
            if node not in self.nodes:
                return None
            try:
                name = self.resolve(node, service, True)
            except PuppetError as error:
                return reply(ServiceReply(False, str(error)))
            if self.services.get(name):
                return self.answer(name, arguments, reply)
            return self._call_outside(node, name, arguments, reply)

        self.defer(ask)

    def answer(
        self, name: str, arguments: Arguments, replied: Callable[[ServiceReply], None]
    ) -> None:
        """Calls a service of this process, by its full name."""
        if len(services := self.services.get(name, [])) != 1:
            return replied(
                ServiceReply(
                    False, f"{len(services) or 'no'} nodes offer {name}, so it was not called"
                )
            )
        return services[0].answer(arguments, replied)

    def leave(self, node: "PuppetNode[Any]") -> None:
        self.nodes = [one for one in self.nodes if one is not node]
        self.timers = {timer: due for timer, due in self.timers.items() if timer.node is not node}
        for services in self.services.values():
            services[:] = [one for one in services if one.node is not node]
        for route in self.routes.values():
            route.publishers = [one for one in route.publishers if one.node is not node]
            for subscription in route.subscriptions:
                if subscription.node is node:
                    subscription.close()

    def close(self) -> None:
        """Closes the nodes, newest first."""
        with ExitStack() as stack:
            for node in self.nodes:
                stack.callback(node.close)

    def _wait(self, seconds: float) -> None:
        if seconds:
            self.clock.wait(seconds, self._idle)

    def _call_outside(
        self,
        node: "PuppetNode[Any]",
        name: str,
        arguments: Arguments,
        reply: Callable[[ServiceReply], None],
    ) -> None:
        self.answer(name, arguments, reply)

    @abstractmethod
    def join(self, node: "PuppetNode[Any]", options: NodeOptions) -> NodeOptions:
        """Declares a node's parameters. Returns its options, which ROS's arguments may change."""

    @abstractmethod
    def resolve(self, node: "PuppetNode[Any]", name: str, is_service: bool = False) -> str:
        """The full name of a node's topic or service, after remapping."""

    @abstractmethod
    def publisher(self, node: "PuppetNode[Any]", topic: Topic[T]) -> Publisher[T]: ...

    @abstractmethod
    def published(self, node: "PuppetNode[Any]", ros_type: str) -> list[str]:
        """The topics of this type that have a publisher."""

    @abstractmethod
    def can_send(self, ros_type: str) -> bool: ...

    @abstractmethod
    def set_parameters(self, node: "PuppetNode[Any]", values: Mapping[str, object]) -> None:
        """Sets a node's checked parameters. The node may still refuse, with a PuppetError."""

    @abstractmethod
    def simulated_time(self, node: "PuppetNode[Any]") -> int:
        """The latest stamp on /clock, or 0."""

    @abstractmethod
    def claim(self, name: str, held: ExitStack) -> bool:
        """Claims a name until `held` closes.

        Returns whether it was free as far as this bus reaches.
        """

    @abstractmethod
    def log(self, node: "PuppetNode[Any]", text: str, level: Level) -> None: ...

    @abstractmethod
    def record(self, node: "PuppetNode[Any]", names: set[str] | None, keep: Keep) -> None:
        """Passes `keep` the serialised messages of these topics, or of all if `names` is None."""

    @abstractmethod
    def player(
        self, node: "PuppetNode[Any]", channel: "BagChannel", name: str
    ) -> Callable[[bytes], None]:
        """A function that publishes a bag's serialised messages. Either may raise PuppetError."""
