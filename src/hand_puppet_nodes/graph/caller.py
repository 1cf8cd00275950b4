"""Calling one service, from a program that is no part of the graph."""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import rclpy
from rclpy.parameter import Parameter

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.graph.wires import ros_type

_TRIGGER, _WITH_ARGUMENTS = "std_srvs/srv/Trigger", "rcl_interfaces/srv/SetParametersAtomically"
_SETTLING = 0.3  # seconds for the other end to find us, once we have found it


def call_service(name: str, arguments: Mapping[str, str], namespace: str, patience: float) -> str:
    """What it answered. A refusal is raised."""
    service = name if name.startswith("/") else f"/{namespace.strip('/')}/{name}".replace("//", "/")
    deadline = time.monotonic() + patience
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node(f"_handpuppet_call_{os.getpid()}", start_parameter_services=False)

    def within_time(condition: Callable[[], object]) -> bool:
        while not condition() and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.05)
        return bool(condition())

    def services() -> dict[str, str]:
        return {found: kinds[0] for found, kinds in node.get_service_names_and_types()}

    try:
        if not within_time(lambda: service in services()):
            verbs = sorted(
                n for n, kind in services().items() if kind in (_TRIGGER, _WITH_ARGUMENTS)
            )
            there = f"there are {listing(verbs)}" if verbs else "is the graph running?"
            raise PuppetError(f"no service {service}; {there}")
        request = _request(service, kind := services()[service], arguments)
        client = node.create_client(ros_type(kind), service)
        within_time(client.service_is_ready)
        time.sleep(_SETTLING)
        if (count := node.count_services(service)) > 1:  # every one of them would act on it
            raise PuppetError(
                f"{count} nodes offer {service}, so it was not called; "
                "close all but one, or give each a namespace of its own"
            )
        future, deadline = client.call_async(request), time.monotonic() + patience
        if not within_time(future.done):
            raise PuppetError(f"{service} did not answer")
    finally:
        node.destroy_node()
        rclpy.try_shutdown()
    reply = future.result()
    done, words = (
        (reply.success, reply.message)
        if kind == _TRIGGER
        else (reply.result.successful, reply.result.reason)
    )
    if not done:
        raise PuppetError(f"{service}: {words}")
    return str(words or "Done")


def _request(service: str, kind: str, arguments: Mapping[str, str]) -> Any:
    if kind not in (_TRIGGER, _WITH_ARGUMENTS):
        raise PuppetError(f"{service} is a {kind}; call that with `ros2 service call`")
    if kind == _TRIGGER:
        if arguments:
            raise PuppetError(f"{service} takes no arguments")
        return ros_type(kind).Request()
    # Verbs read text; a parameter keeps the type that it is given.
    typed = service.endswith("/set_parameters_atomically")
    parameters = [_parameter(name, text, typed) for name, text in arguments.items()]
    return ros_type(kind).Request(parameters=parameters)


def _parameter(name: str, text: str, typed: bool) -> Any:
    with suppress(ValueError, TypeError, AssertionError, OverflowError, RecursionError):
        if typed and (value := json.loads(text)) is not None:
            return Parameter(name, value=value).to_parameter_msg()
    return Parameter(name, value=text).to_parameter_msg()
