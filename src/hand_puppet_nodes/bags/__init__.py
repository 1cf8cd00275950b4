"""Reading, writing, repairing and replaying rosbag2 bags, with no ROS needed."""
