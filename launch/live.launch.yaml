# The whole graph: a source of hands, the four stages, the grabber, the recorder and the studio.
launch:
  - arg:
      name: source
      default: demo
      description: demo, virtual, leap, leap_ws, webcam, none, or a Leap recording, a bag or a video
  - arg:
      name: accept_mediapipe_metrics
      default: "false"
      description: For a webcam or a video, agree that MediaPipe may send usage metrics to Google
  - arg:
      name: camera
      default: "0"
      description: The webcam's number or device, or a video in its place
  - arg:
      name: hand_model
      default: ""
      description: MediaPipe's hand_landmarker.task; else the one in the user's data folder
  - arg:
      name: mode
      default: ""
      description: What the studio starts in, perform, pose or deform; else as in params_file, or perform
  - arg:
      name: driver
      default: ""
      description: A program that publishes hands/raw, to run in place of the source
  - arg:
      name: openvr
      default: "false"
      description: Read a headset and its controllers from SteamVR, whenever that runs
  - arg:
      name: wiimote
      default: "false"
      description: true for a Wiimote with a MotionPlus, or a log of one to play
  - arg:
      name: character
      default: ""
      description: A glTF, GLB, VRM or FBX file, or mannequin; else the project's or the bag's
  - arg:
      name: roles
      default: ""
      description: A YAML map that overrides the character's roles
  - arg:
      name: mesh
      default: ""
      description: An OBJ, OFF, PLY, STL or GLB file to bend; else the project's
  - arg:
      name: scheme
      default: ""
      description: marionette, walk, arms, quadruped, sock or a scheme file; else the project's
  - arg:
      name: style
      default: ""
      description: How it walks; neutral, proud, tired, sneaking, cartoon or a clip; else the project's
  - arg:
      name: project
      default: ""
      description: The project file, which is made if need be; else one in the user's data folder
  - arg:
      name: record
      default: ""
      description: A new folder in which to record a bag
  - arg:
      name: storage
      default: mcap
      description: The bag's kind of file, mcap or sqlite3
  - arg:
      name: vmc
      default: ""
      description: Stream the pose over VMC to this host:port, such as 127.0.0.1:39539
  - arg:
      name: vmc_in
      default: ""
      description: Take a face over VMC at this host:port, or true for 127.0.0.1:39540
  - arg:
      name: namespace
      default: puppet
      description: The namespace of every node and topic
  - arg:
      name: params_file
      default: $(find-pkg-share hand_puppet_nodes)/config/live.yaml
      description: A ROS 2 parameter file for the nodes
  - arg:
      name: use_sim_time
      default: "false"
      description: Take time from /clock
  - arg:
      name: studio
      default: "true"
      description: Serve a studio; one is enough for every puppet
  - arg:
      name: port
      default: "8765"
      description: The studio's port on 127.0.0.1
  - arg:
      name: network
      default: ""
      description: An address of this machine, or 0.0.0.0, to serve a headset with HTTPS and a token
  - arg:
      name: certificate
      default: ""
      description: A PEM file with the key and certificate for network, if params_file names none
  - arg:
      name: open_browser
      default: "true"
      description: Open the studio in a browser

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/environment.yaml
  - let: {name: hands_from, value: $(var source)}
  # With an x in front, because to ROS's launch '' equals no variable.
  - let: {name: has_driver, value: "$(not-equals 'x$(var driver)' x)"}
  - let: {name: hands_from, value: none, if: $(var has_driver)}
  - let: {name: is_demo, value: "$(equals '$(var hands_from)' demo)"}
  - let: {name: is_virtual, value: "$(equals '$(var hands_from)' virtual)"}
  - let: {name: is_webcam, value: "$(equals '$(var hands_from)' webcam)"}
  - let: {name: is_none, value: "$(equals '$(var hands_from)' none)"}
  - let: {name: remote, value: $(var wiimote)}
  - let: {name: remote, value: "false", if: "$(equals 'x$(var wiimote)' x)"}
  - let: {name: has_wiimote, value: "$(not-equals '$(var remote)' false)"}
  - let: {name: wiimote_log, value: $(var wiimote)}
  - let: {name: wiimote_log, value: "", if: "$(equals '$(var remote)' true)"}
  # An empty argument sets the parameter `unset`, which no node has, so that params_file stands.
  - let: {name: character_key, value: character}
  - let: {name: character_key, value: unset, if: "$(equals 'x$(var character)' x)"}
  - let: {name: roles_key, value: roles}
  - let: {name: roles_key, value: unset, if: "$(equals 'x$(var roles)' x)"}
  - let: {name: mesh_key, value: mesh}
  - let: {name: mesh_key, value: unset, if: "$(equals 'x$(var mesh)' x)"}
  - let: {name: scheme_key, value: scheme}
  - let: {name: scheme_key, value: unset, if: "$(equals 'x$(var scheme)' x)"}
  - let: {name: style_key, value: style}
  - let: {name: style_key, value: unset, if: "$(equals 'x$(var style)' x)"}
  - let: {name: project_key, value: project}
  - let: {name: project_key, value: unset, if: "$(equals 'x$(var project)' x)"}
  - let: {name: mode_key, value: mode}
  - let: {name: mode_key, value: unset, if: "$(equals 'x$(var mode)' x)"}
  - let: {name: network_key, value: network}
  - let: {name: network_key, value: unset, if: "$(equals 'x$(var network)' x)"}
  - let: {name: certificate_key, value: certificate}
  - let: {name: certificate_key, value: unset, if: "$(equals 'x$(var certificate)' x)"}

  - node:
      pkg: hand_puppet_nodes
      exec: demo_driver
      namespace: $(var namespace)
      if: $(var is_demo)
      param:
        - &file {from: $(var params_file)}
        - &time {name: use_sim_time, value: $(var use_sim_time)}
        - {name: wait_for_pose, value: true}
  - node:
      pkg: hand_puppet_nodes
      exec: leap_driver
      namespace: $(var namespace)
      unless: $(or $(or $(var is_demo) $(var is_webcam)) $(or $(var is_virtual) $(var is_none)))
      param:
        # Before the file, so that their defaults do not undo what it says.
        - &accept {name: accept_mediapipe_metrics, value: $(var accept_mediapipe_metrics)}
        - &model {name: hand_model, value: $(var hand_model), type: str}
        - *file
        - *time
        - {name: source, value: $(var source), type: str}
        - {name: wait_for_pose, value: true}
  - node:
      pkg: hand_puppet_nodes
      exec: webcam_driver
      namespace: $(var namespace)
      output: screen
      if: $(var is_webcam)
      param:
        - *accept
        - *model
        - {name: camera, value: $(var camera), type: str}
        - *file
        - *time
        - {name: wait_for_pose, value: true}
  - node:
      pkg: hand_puppet_nodes
      exec: hmd_driver
      namespace: $(var namespace)
      if: $(var openvr)
      param: [*file, *time]
  - node:
      pkg: hand_puppet_nodes
      exec: wiimote_driver
      namespace: $(var namespace)
      if: $(var has_wiimote)
      param:
        - *file
        - *time
        - {name: log, value: $(var wiimote_log), type: str}
        - {name: wait_for_pose, value: true}
  - node:
      pkg: hand_puppet_nodes
      exec: handle_tracker
      namespace: $(var namespace)
      if: $(var has_wiimote)
      param: [*file, *time]
  - node:
      exec: $(var driver)
      name: hand_driver
      namespace: $(var namespace)
      output: screen
      if: $(var has_driver)
      param: [*time]
  - node:
      pkg: hand_puppet_nodes
      exec: renderer
      namespace: $(var namespace)
      output: screen
      if: $(var studio)
      param:
        - *file
        - *time
        - {name: port, value: $(var port)}
        - {name: open_browser, value: $(var open_browser)}
        - {name: params_file, value: $(var params_file), type: str}
        - {name: virtual_hands, value: $(var is_virtual)}
        - {name: $(var certificate_key), value: $(var certificate), type: str}
        - {name: $(var network_key), value: $(var network), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: ik_solver
      namespace: $(var namespace)
      param:
        - *file
        - *time
        - {name: $(var character_key), value: $(var character), type: str}
        - {name: $(var roles_key), value: $(var roles), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: balance_controller
      namespace: $(var namespace)
      param:
        - *file
        - *time
        - {name: $(var style_key), value: $(var style), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: puppet_mapper
      namespace: $(var namespace)
      param:
        - *file
        - *time
        - {name: $(var scheme_key), value: $(var scheme), type: str}
  # After the mapper, so that no pose waits for it.
  - node:
      pkg: hand_puppet_nodes
      exec: face_controller
      namespace: $(var namespace)
      param: [*file, *time]
  - node:
      pkg: hand_puppet_nodes
      exec: grabber
      namespace: $(var namespace)
      param: [*file, *time]
  - node:
      pkg: hand_puppet_nodes
      exec: hand_identifier
      namespace: $(var namespace)
      param: [*file, *time]
  - node:
      pkg: hand_puppet_nodes
      exec: mesh_deformer
      namespace: $(var namespace)
      output: screen
      param:
        - *file
        - *time
        - {name: $(var mesh_key), value: $(var mesh), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: keyframe_recorder
      namespace: $(var namespace)
      output: screen
      param:
        - *file
        - *time
        - {name: $(var project_key), value: $(var project), type: str}
        - {name: $(var mode_key), value: $(var mode), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: vmc_sender
      namespace: $(var namespace)
      unless: $(equals 'x$(var vmc)' x)
      param:
        - *file
        - *time
        - {name: target, value: $(var vmc), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: vmc_receiver
      namespace: $(var namespace)
      unless: $(or $(equals 'x$(var vmc_in)' x) $(equals '$(var vmc_in)' false))
      param:
        - *file
        - *time
        - {name: address, value: $(var vmc_in), type: str}
  # Last, so that a launch that is refused leaves no bag behind.
  - node:
      pkg: hand_puppet_nodes
      exec: bag_recorder
      namespace: $(var namespace)
      output: screen
      unless: $(equals 'x$(var record)' x)
      param:
        - *file
        - {name: path, value: $(var record), type: str}
        - {name: storage, value: $(var storage), type: str}
