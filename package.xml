<?xml version="1.0"?>
<package format="3">
  <name>hand_puppet_nodes</name>
  <version>0.1.0</version>
  <description>Animate a 3D character with your hands, like a marionette.</description>
  <maintainer email="maintainers@example.org">Hand Puppet maintainers</maintainer>
  <license>Apache-2.0</license>

  <build_depend>npm</build_depend>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>launch_yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- tf2_msgs is used if it is installed. The Python libraries are listed in setup.py. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
