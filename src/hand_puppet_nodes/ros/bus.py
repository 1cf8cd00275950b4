"""The bus where ROS 2 is installed: each node is also a real one, for all outside this process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import Delivery, Topic
from hand_puppet_nodes.ros import waiting
from hand_puppet_nodes.ros.interfaces import build, installed
from hand_puppet_nodes.ros.parameters import declare_settings
from hand_puppet_nodes.ros.services import offer, reply_of, request_of, service_type
from hand_puppet_nodes.ros.topics import RosPublisher, RosSubscription
from hand_puppet_nodes.runtime.bus import (
    LONGEST_WAIT,
    SET_PARAMETERS,
    Arguments,
    Bus,
    Keep,
    NodeOptions,
    Service,
    ServiceReply,
)
from hand_puppet_nodes.runtime.claims import claim
from hand_puppet_nodes.runtime.launch_file import ros_arguments
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.topics import Publisher, Subscription

T = TypeVar("T")

_POLL = 0.05  # seconds between looks for other processes' requests, answers and new publishers
_MOST_DEFERRALS = 8  # turns that a request waits for the messages before it, which may never end
_PATIENCE = 15.0  # seconds for another process to answer
_SEVERITIES = {
    Level.OK: LoggingSeverity.INFO,
    Level.WARN: LoggingSeverity.WARN,
    Level.ERROR: LoggingSeverity.ERROR,
}


@dataclass(eq=False)
class _Call:
    node: PuppetNode[Any]
    client: Any
    request: Any
    reply: Callable[[ServiceReply], None]
    deadline: float
    number: int | None = None  # once it has been sent


class RosBus(Bus):
    def __init__(self, arguments: Sequence[str] = (), domain: int | None = None) -> None:
        super().__init__()
        self.build, self._context = build, rclpy.Context()
        try:
            rclpy.init(
                args=list(arguments),
                context=self._context,
                domain_id=domain,
                signal_handler_options=SignalHandlerOptions.NO,
            )
        except (RuntimeError, ValueError) as error:
            raise PuppetError(f"ROS 2 could not start: {error}") from error
        self.ros_nodes: dict[PuppetNode[Any], Node] = {}
        self._guard = GuardCondition(None, None, context=self._context)
        self._own: dict[Any, RosSubscription[Any]] = {}  # by rclpy's; the rest are a bag's or ROS's
        self._watched: list[Any] = []  # subscriptions that another process publishes to
        self._clients: dict[tuple[PuppetNode[Any], str, bool], Any] = {}
        self._calls: list[_Call] = []
        self._poll_due, self._deferrals = 0.0, 0
        self._setting = False  # whether a node is setting its own parameters

    def spin_once(self, longest: float = LONGEST_WAIT) -> None:
        super().spin_once(min(longest, self._poll_due - self.clock.monotonic()))
        if self.clock.monotonic() >= self._poll_due:
            self._poll()

    def wake(self) -> None:
        super().wake()
        if self._watched:
            self._guard.trigger()

    def join(self, node: PuppetNode[Any], options: NodeOptions) -> NodeOptions:
        def change(parameters: list[Any]) -> SetParametersResult:
            reply = node.answer(lambda: node.take_parameters({p.name: p.value for p in parameters}))
            if (
                reply.ok and not self._setting
            ):  # from outside, by rclpy's service, which cannot wait
                node.respond(lambda: "", lambda _: None)
            return SetParametersResult(successful=reply.ok, reason=reply.message)

        namespace, parameters = options.namespace.strip("/"), [*options.parameters.items()]
        arguments = ros_arguments(options.name, namespace, options.remaps, parameters)
        self.ros_nodes[node] = ros = Node(node.NAME, context=self._context, cli_args=arguments)
        given = declare_settings(ros, node.DEFAULTS)
        ros.add_on_set_parameters_callback(change)
        return NodeOptions(ros.get_name(), ros.get_namespace(), given)

    def leave(self, node: PuppetNode[Any]) -> None:
        super().leave(node)
        self._calls = [call for call in self._calls if call.node is not node]
        self.ros_nodes.pop(node).destroy_node()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._watched = []
            self._context.try_shutdown()

    def resolve(self, node: PuppetNode[Any], name: str, is_service: bool = False) -> str:
        ros = self.ros_nodes[node]
        try:
            return str((ros.resolve_service_name if is_service else ros.resolve_topic_name)(name))
        except (RuntimeError, ValueError) as error:
            raise PuppetError(
                f"'{name}' is not a {'service' if is_service else 'topic'}'s name"
            ) from error

    def publisher(self, node: PuppetNode[Any], topic: Topic[T]) -> Publisher[T]:
        return RosPublisher(self.ros_nodes[node], node, topic)

    def subscribe(
        self,
        node: PuppetNode[Any],
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object],
    ) -> Subscription[T]:
        subscription = RosSubscription(self.ros_nodes[node], node, topic, receive, wanted)
        self._own[subscription.dds] = subscription
        return subscription

    def published(self, node: PuppetNode[Any], ros_type: str) -> list[str]:
        ros = self.ros_nodes[node]
        topics = ros.get_topic_names_and_types()
        return [n for n, kinds in topics if kinds == [ros_type] and ros.count_publishers(n)]

    def can_send(self, ros_type: str) -> bool:
        return installed(ros_type)

    def serve(self, name: str, service: Service) -> None:
        super().serve(name, service)
        if name != f"~/{SET_PARAMETERS}":  # which rclpy offers
            offer(self.ros_nodes[service.node], name, service)

    def offers(self, node: PuppetNode[Any], service: str) -> bool:
        name = self.resolve(node, service, True)
        return super().offers(node, service) or bool(self.ros_nodes[node].count_services(name))

    def set_parameters(self, node: PuppetNode[Any], values: Mapping[str, object]) -> None:
        parameters = [Parameter(name, value=value) for name, value in values.items()]
        before, self._setting = self._setting, True
        try:
            result = self.ros_nodes[node].set_parameters_atomically(parameters)
        finally:
            self._setting = before
        if not result.successful:
            raise PuppetError(result.reason)

    def simulated_time(self, node: PuppetNode[Any]) -> int:
        return int(self.ros_nodes[node].get_clock().now().nanoseconds)

    def claim(self, name: str, held: ExitStack) -> bool:
        return claim(name, held)

    def log(self, node: PuppetNode[Any], text: str, level: Level) -> None:
        # rclpy's logger looks through every module for its caller, which holds up a dozen frames.
        name = node.name[1:].replace("/", ".")
        rclpy_implementation.rclpy_logging_rcutils_log(_SEVERITIES[level], name, text, "", "", 0)

    def record(self, node: PuppetNode[Any], names: set[str] | None, keep: Keep) -> None:
        from hand_puppet_nodes.ros.bags import Taps  # slow to import

        Taps(self.ros_nodes[node], node, names, keep)

    def player(self, node: PuppetNode[Any], channel: Any, name: str) -> Callable[[bytes], None]:
        from hand_puppet_nodes.ros.bags import player

        return player(self.ros_nodes[node], channel, name)

    def _wait(self, seconds: float) -> None:
        """Waits on DDS only while an outsider publishes, as it is slower to wake than a queue."""
        if not self._watched:
            super()._wait(seconds)
            return
        present = {*self._all("subscriptions")}
        watched = [one for one in self._watched if one in present]
        ready = waiting.wait(
            self._context, seconds, subscription=watched, guard_condition=[self._guard]
        )
        self._take(ready["subscription"])

    def _take(self, subscriptions: list[Any]) -> None:
        for subscription in subscriptions:
            waiting.take_messages(subscription, subscription in self._own)

    def _poll(self) -> None:
        subscriptions, watched, others = self._all("subscriptions"), [], []
        self._own = {one: self._own[one] for one in subscriptions if one in self._own}
        for one in subscriptions:
            own = self._own.get(one)
            if own.has_outsiders if own else one.get_publisher_count():
                watched.append(one)
            # A publisher may have come and gone. A stream's echoes are too many to fetch for that.
            elif not (own and own.topic.delivery is Delivery.STREAM and own.has_echoes):
                others.append(one)
        self._watched = watched
        ready = waiting.wait(
            self._context,
            0.0,
            subscription=[*watched, *others],
            client=self._all("clients"),
            service=self._all("services"),
        )
        self._take(ready["subscription"])
        self._follow_calls(ready["client"])
        behind = self._deferred or any(self._is_state(one) for one in ready["subscription"])
        self._deferrals = self._deferrals + 1 if behind and ready["service"] else 0
        if not 0 < self._deferrals <= _MOST_DEFERRALS:
            for service in ready["service"]:
                waiting.answer_request(service)
        if not (ready["service"] or ready["client"] or {*others} & {*ready["subscription"]}):
            self._poll_due = self.clock.monotonic() + _POLL

    def _is_state(self, subscription: Any) -> bool:
        own = self._own.get(subscription)
        return bool(own and own.topic.delivery not in (Delivery.STREAM, Delivery.EVENTS))

    def _all(self, kind: str) -> list[Any]:
        return [entity for ros in self.ros_nodes.values() for entity in getattr(ros, kind)]

    def _call_outside(
        self,
        node: PuppetNode[Any],
        name: str,
        arguments: Arguments,
        reply: Callable[[ServiceReply], None],
    ) -> None:
        if (key := (node, name, arguments is not None)) not in self._clients:
            self._clients[key] = self.ros_nodes[node].create_client(service_type(key[2]), name)
        try:
            request = request_of(arguments)
        except (TypeError, ValueError, AssertionError, OverflowError):
            reply(ServiceReply(False, f"an argument of {name} is of a kind that ROS cannot send"))
            return
        deadline = self.clock.monotonic() + _PATIENCE
        self._calls.append(_Call(node, self._clients[key], request, reply, deadline))
        self._follow_calls([])

    def _follow_calls(self, answered: list[Any]) -> None:
        taken = [(client, waiting.take_response(client)) for client in answered]
        responses = {(client, found[0]): found[1] for client, found in taken if found}
        for call in [*self._calls]:
            if call.number is None and call.client.service_is_ready():
                call.number = waiting.send_request(call.client, call.request)
            response = responses.get((call.client, call.number or 0))
            if response or self.clock.monotonic() > call.deadline:
                self._calls.remove(call)
                silence = ServiceReply(False, f"{call.client.srv_name} did not answer")
                call.reply(reply_of(response) if response else silence)
