"""One thin ROS 2 node per file, each around one stage or device."""
