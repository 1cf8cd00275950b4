# Posing in a headset. Every argument of live.launch.yaml applies too.
launch:
  - arg:
      name: source
      default: none
      description: none for the headset's own hands and controllers, or leap for a Leap worn on it
  - arg:
      name: mode
      default: pose
      description: What the studio starts in, perform or pose
  - arg:
      name: openvr
      default: "true"
      description: Read a headset and its controllers from SteamVR, whenever that runs
  - arg:
      name: params_file
      default: $(find-pkg-share hand_puppet_nodes)/config/vr.yaml
      description: A ROS 2 parameter file for the nodes

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
