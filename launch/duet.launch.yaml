# Two puppets, each with a performer and a namespace of its own, in one studio.
launch:
  - arg: {name: left_source, default: virtual, description: "As source, for the puppet in /left"}
  - arg: {name: right_source, default: demo, description: "As source, for the puppet in /right"}
  - arg: {name: left_character, default: "", description: "As character"}
  - arg: {name: right_character, default: "", description: "As character"}
  - arg: {name: left_project, default: "", description: "As project"}
  - arg: {name: right_project, default: "", description: "As project"}
  - arg: {name: left_record, default: "", description: "As record"}
  - arg: {name: right_record, default: "", description: "As record"}

  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
      arg:
        - {name: namespace, value: left}
        - {name: source, value: $(var left_source)}
        - {name: character, value: $(var left_character)}
        - {name: project, value: $(var left_project)}
        - {name: record, value: $(var left_record)}
  - include:
      file: $(find-pkg-share hand_puppet_nodes)/launch/live.launch.yaml
      arg:
        - {name: namespace, value: right}
        - {name: source, value: $(var right_source)}
        - {name: character, value: $(var right_character)}
        - {name: project, value: $(var right_project)}
        - {name: record, value: $(var right_record)}
        - {name: studio, value: "false"}
