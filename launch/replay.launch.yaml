# A bag's inputs, played into the live graph. Every argument of live.launch.yaml applies too.
launch:
  - arg:
      name: source
      default: ""
      description: Another name for bag
  - arg:
      name: bag
      default: $(var source)
      description: A rosbag2 folder, or its .mcap or .db3 file
  - arg:
      name: rate
      default: "1.0"
      description: How many times as fast as it was recorded
  - arg:
      name: loop
      default: "false"
      description: Play it again and again
  - arg:
      name: topics
      default: ""
      description: The only topics to play, with commas between
  - arg:
      name: clock
      default: "true"
      description: Publish the bag's time on /clock, and run the graph on it
  - arg:
      name: namespace
      default: puppet
      description: The namespace of every node and topic, whichever the bag was recorded in

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/environment.yaml
  - node:
      pkg: hand_puppet_nodes
      exec: bag_player
      namespace: $(var namespace)
      output: screen
      param:
        - {name: bag, value: $(var bag), type: str}
        - {name: rate, value: $(var rate)}
        - {name: loop, value: $(var loop)}
        - {name: topics, value: $(var topics), type: str}
        - {name: clock, value: $(var clock)}
        - {name: as_input, value: true}
  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
      arg:
        - {name: source, value: none}
        - {name: use_sim_time, value: $(var clock)}
