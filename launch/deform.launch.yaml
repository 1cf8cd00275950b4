# The live graph, started on a mesh. Every argument of live.launch.yaml applies too.
launch:
  - arg:
      name: source
      default: none
      description: none for the mouse alone, or a source of hands as for live
  - arg:
      name: mode
      default: deform
      description: What the studio starts in, perform, pose or deform

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
      arg:
        - {name: source, value: $(var source)}
        - {name: mode, value: $(var mode)}
