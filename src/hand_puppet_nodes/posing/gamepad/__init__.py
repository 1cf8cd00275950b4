"""A gamepad that moves the view, the chosen part and the timeline."""
