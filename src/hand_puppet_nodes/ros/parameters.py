"""Settings as declared ROS 2 parameters."""

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.runtime.node import SIM_TIME
from hand_puppet_nodes.settings import Rule, Settings


def declare_settings(node: Node, defaults: Settings) -> dict[str, object]:
    """Declares a node's parameters, and returns those that the launch gives."""
    values = {SIM_TIME: node.get_parameter(SIM_TIME).value is True}
    for name, rule in defaults.rules().items():
        default = list(rule.default) if isinstance(rule.default, tuple) else rule.default
        try:
            values[name] = node.declare_parameter(name, default, _descriptor(rule)).value
        except ParameterException as error:
            raise PuppetError(f"parameter '{name}' must be {rule.constraint}") from error
    return {name: value for name, value in values.items() if name in node._parameter_overrides}


def _descriptor(rule: Rule) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=rule.description,
        additional_constraints=rule.constraint,
        read_only=rule.fixed,
        dynamic_typing=True,  # so that 60 may stand for 60.0; the rule checks the type
    )
    if rule.within and isinstance(rule.default, float):
        low, high = map(float, rule.within)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif rule.within and isinstance(rule.default, int):
        low, high = map(int, rule.within)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return descriptor
