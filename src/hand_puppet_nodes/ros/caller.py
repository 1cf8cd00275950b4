"""Calling one service, from a program that is no part of the graph."""

import os
import time
from collections.abc import Callable, Mapping
from typing import Any

import rclpy

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.ros.interfaces import ros_type
from hand_puppet_nodes.ros.services import reply_of, request_of
from hand_puppet_nodes.runtime.channel import nearest_services, running_namespaces

_TRIGGER, _WITH_ARGUMENTS = "std_srvs/srv/Trigger", "rcl_interfaces/srv/SetParametersAtomically"
_SETTLING = 0.3  # seconds for the other end to find us, once we have found it
_DISCOVERY = 1.3  # seconds to find every node: one that is missed at first is announced each second


def call_service(service: str, arguments: Mapping[str, object], patience: float) -> str:
    """Calls a service and returns its answer. A refusal is raised as an error."""
    deadline = time.monotonic() + patience
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node(f"_handpuppet_call_{os.getpid()}", start_parameter_services=False)

    all_found = time.monotonic() + _DISCOVERY

    def within_time(condition: Callable[[], object]) -> bool:
        while not condition() and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.05)
        return bool(condition())

    def services() -> dict[str, str]:
        return {found: kinds[0] for found, kinds in node.get_service_names_and_types()}

    try:
        if not within_time(lambda: service in services()):
            commands = [n for n, kind in services().items() if kind in (_TRIGGER, _WITH_ARGUMENTS)]
            there = nearest_services(service, commands)
            if others := running_namespaces():
                there = f"set HAND_PUPPET_BUS=local to call {listing(others)}; on ROS 2, {there}"
            raise PuppetError(f"no service {service}; {there}")
        request = _request(service, kind := services()[service], arguments)
        client = node.create_client(ros_type(kind), service)
        within_time(client.service_is_ready)
        time.sleep(max(_SETTLING, all_found - time.monotonic()))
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
    done, words = reply_of(future.result())
    if not done:
        raise PuppetError(f"{service}: {words}")
    return words


def _request(service: str, kind: str, arguments: Mapping[str, object]) -> Any:
    if kind not in (_TRIGGER, _WITH_ARGUMENTS):
        raise PuppetError(f"{service} is a {kind}; call that with `ros2 service call`")
    if kind == _TRIGGER and arguments:
        raise PuppetError(f"{service} takes no arguments")
    return request_of(None if kind == _TRIGGER else arguments)
