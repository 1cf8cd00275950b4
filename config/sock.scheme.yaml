# The right hand is the head, and its fingers and thumb are the mouth.
version: 1
ties:
  - {source: right palm, input: turn, joint: head, gain: 1.1, limits: [-65, 65], bones: 3}
  - {source: right palm, input: move, joint: head, gain: 0.8, limits: [-45, 45], bones: 16, lag: 0.1}
  - {source: right thumb, input: gap, joint: jaw, gain: 1.2, limits: [0, 35], lag: 0.03, optional: true}
  # The skull tips back as the mouth opens, so a head with no jaw talks too.
  - {source: right thumb, input: gap, joint: head, gain: -0.55, limits: [-22, 0], bones: 1, lag: 0.04}
  - {source: left palm, input: left, joint: tail, output: yaw, gain: -1.4, lag: 0.1, optional: true}
  - {source: left palm, input: up, joint: tail, output: pitch, gain: 0.8, lag: 0.1, optional: true}
