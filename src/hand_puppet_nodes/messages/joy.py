"""A gamepad in the order of ROS's `game_controller_node`, or a controller in WebXR's."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.messages.fields import Build, Message, header, stamp_of


@dataclass(frozen=True)
class Joy:
    stamp: int
    axes: list[float]
    buttons: list[int]

    def pressed(self, button: int) -> bool:
        return 0 <= button < len(self.buttons) and self.buttons[button] != 0


def encode(joy: Joy, build: Build) -> Message:
    stamped = header(build, joy.stamp, "joy")
    return build("sensor_msgs/msg/Joy", header=stamped, axes=[*joy.axes], buttons=[*joy.buttons])


def decode(message: Message) -> Joy:
    axes, buttons = np.nan_to_num(message.axes).clip(-1, 1), np.asarray(message.buttons)
    return Joy(stamp_of(message), axes.tolist(), buttons.tolist())
