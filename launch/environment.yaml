# What a launch of a whole graph settles before its first node.
launch:
  - arg:
      name: discovery
      default: $(env HAND_PUPPET_DISCOVERY localhost)
      description: localhost, or subnet to let other hosts find the graph and call its services
      choice: [{value: localhost}, {value: subnet}]

  - set_env: {name: HAND_PUPPET_DISCOVERY, value: $(var discovery)}
  # By this its nodes know each other from those of a second launch in the namespace.
  - set_env: {name: HAND_PUPPET_LAUNCH, value: $(anon launch)}
  # Our nodes keep to this host by themselves, but an outside driver under `ros2 launch` does not.
  - let: {name: ros_range, value: "$(env ROS_AUTOMATIC_DISCOVERY_RANGE SUBNET)"}
  - set_env:
      name: ROS_AUTOMATIC_DISCOVERY_RANGE
      value: LOCALHOST
      if: $(and $(equals $(var discovery) localhost) $(equals 'x$(var ros_range)' xSUBNET))
