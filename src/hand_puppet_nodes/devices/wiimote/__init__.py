"""A Wii Remote with a MotionPlus, over HID or from a log."""
