"""Commands as ROS's two standard services: one with no arguments, and one with named ones."""

from concurrent.futures import Future
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from std_srvs.srv import Trigger

from hand_puppet_nodes.runtime.bus import Arguments, Service, ServiceReply


def service_type(takes_arguments: bool) -> Any:
    return SetParametersAtomically if takes_arguments else Trigger


def offer(ros: Node, name: str, service: Service) -> None:
    def serve(request: Any, response: Any) -> Future[Any]:
        def replied(reply: ServiceReply) -> None:
            if service.takes_arguments:
                response.result.successful, response.result.reason = reply
            else:
                response.success, response.message = reply
            later.set_result(response)

        later, given = Future[Any](), request.parameters if service.takes_arguments else ()
        service.answer({one.name: parameter_value_to_python(one.value) for one in given}, replied)
        return later

    ros.create_service(service_type(service.takes_arguments), name, serve)


def request_of(arguments: Arguments) -> Any:
    if arguments is None:
        return Trigger.Request()
    parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in arguments.items()]
    return SetParametersAtomically.Request(parameters=parameters)


def reply_of(response: Any) -> ServiceReply:
    if isinstance(response, Trigger.Response):
        return ServiceReply(response.success, response.message)
    return ServiceReply(response.result.successful, response.result.reason)
