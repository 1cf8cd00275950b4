"""A gamepad as ROS's game_controller_node lays it out."""

_AXES = ["left_x", "left_y", "right_x", "right_y", "lt", "rt"]
_BUTTONS = [
    *("a", "b", "x", "y", "back", "guide", "start", "left_click", "right_click", "lb", "rb"),
    *("up", "down", "left", "right"),
]


def joy(*buttons, **axes):
    assert {*buttons} <= {*_BUTTONS}
    assert axes.keys() <= {*_AXES}
    return [float(axes.get(name, 0)) for name in _AXES], [int(name in buttons) for name in _BUTTONS]
