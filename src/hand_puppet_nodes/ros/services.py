"""Commands as ROS's two standard services: one with no arguments, and one with named ones."""

from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from std_srvs.srv import Trigger

from hand_puppet_nodes.runtime.bus import Arguments, Reply, Service


def service_type(takes_arguments: bool) -> Any:
    return SetParametersAtomically if takes_arguments else Trigger


def offer(ros: Node, name: str, service: Service) -> None:
    def serve(request: Any, response: Any) -> Any:
        if service.takes_arguments:
            given = {one.name: parameter_value_to_python(one.value) for one in request.parameters}
            response.result.successful, response.result.reason = service.answer(given)
        else:
            response.success, response.message = service.answer(None)
        return response

    ros.create_service(service_type(service.takes_arguments), name, serve)


def request_of(arguments: Arguments) -> Any:
    if arguments is None:
        return Trigger.Request()
    parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in arguments.items()]
    return SetParametersAtomically.Request(parameters=parameters)


def reply_of(response: Any) -> Reply:
    if isinstance(response, Trigger.Response):
        return Reply(response.success, response.message)
    return Reply(response.result.successful, response.result.reason)
