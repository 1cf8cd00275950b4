# Optical markers move the character's fingers. Every argument of live.launch.yaml applies too.
launch:
  - arg:
      name: markers
      default: ""
      description: A C3D, TRC, TSV or CSV file to play; else another node must publish markers
  - arg:
      name: map
      description: A YAML map of `role`, then the marker's name, under left or right
  - arg:
      name: set
      default: 6F-2T
      description: The markers that move the fingers
  - arg:
      name: calibration
      default: $(var markers)
      description: A range-of-motion take; else the file that plays, or the first markers heard
  - arg:
      name: actor
      default: ""
      description: Whose markers, where several have the names
  - arg:
      name: rate
      default: "0.0"
      description: Frames a second, for a table with no time column
  - arg:
      name: units
      default: auto
      description: The files' unit
  - arg:
      name: namespace
      default: puppet
      description: The namespace of every node and topic
  - arg:
      name: params_file
      default: $(find-pkg-share hand_puppet_nodes)/config/fingers.yaml
      description: A ROS 2 parameter file for the nodes
  - arg:
      name: use_sim_time
      default: "false"
      description: Take time from /clock

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/environment.yaml
  - node:
      pkg: hand_puppet_nodes
      exec: finger_solver
      namespace: $(var namespace)
      output: screen
      param:
        - &file {from: $(var params_file)}
        - &time {name: use_sim_time, value: $(var use_sim_time)}
        - &rate {name: rate, value: $(var rate)}
        - &units {name: units, value: $(var units), type: str}
        - {name: map, value: $(var map), type: str}
        - {name: set, value: $(var set), type: str}
        - {name: calibration, value: $(var calibration), type: str}
        - {name: actor, value: $(var actor), type: str}
  - node:
      pkg: hand_puppet_nodes
      exec: marker_player
      namespace: $(var namespace)
      output: screen
      unless: $(equals 'x$(var markers)' x)
      param:
        - *file
        - *time
        - *rate
        - *units
        - {name: path, value: $(var markers), type: str}
  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
      arg:
        - {name: source, value: none}
