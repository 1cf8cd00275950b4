# Anything on four legs. The right hand carries the body and the forepaws, and the left hand the
# tail and the hindpaws. A paw lands under wherever the body has got to, so fingers can walk it.
version: 1
ties:
  - {source: right palm, input: move, joint: hips, gain: 1.1, limits: [-40, 30], lag: 0.14}
  - {source: right palm, input: pitch, joint: head, gain: 0.7, limits: [-35, 12]}
  - {source: right palm, input: roll, joint: head, gain: 1.1, limits: [-45, 45]}
  - {source: right palm, input: yaw, joint: head, gain: 1.2, limits: [-65, 65]}
  - {source: right palm, input: yaw, joint: chest, gain: 0.4, limits: [-22, 22], lag: 0.2, optional: true}
  - {source: right palm, input: pitch, joint: hips, gain: 0.55, limits: [-30, 17], lag: 0.22}
  - {source: right palm, input: roll, joint: hips, gain: 0.3, limits: [-12, 12], lag: 0.2}

  - {source: right index, input: lift, joint: rightForepaw, gain: 2, limits: [0, 45], optional: true}
  - {source: right middle, input: lift, joint: leftForepaw, gain: 2, limits: [0, 45], optional: true}
  - {source: left middle, input: lift, joint: rightHindpaw, gain: 1.8, limits: [0, 35], optional: true}
  - {source: left index, input: lift, joint: leftHindpaw, gain: 1.8, limits: [0, 35], optional: true}

  # A forepaw reaches out as it rises, and the weight goes onto the other.
  - {source: right index, input: lift, joint: rightForepaw, output: forward, gain: 1.1, limits: [0, 30], optional: true}
  - {source: right middle, input: lift, joint: leftForepaw, output: forward, gain: 1.1, limits: [0, 30], optional: true}
  - {source: right index, input: lift, joint: chest, output: yaw, gain: 0.12, lag: 0.16, optional: true}
  - {source: right middle, input: lift, joint: chest, output: yaw, gain: -0.12, lag: 0.16, optional: true}

  - {source: left palm, input: left, joint: tail, output: yaw, gain: -1.4, limits: [-80, 80], lag: 0.1, optional: true}
  - {source: left palm, input: up, joint: tail, output: pitch, gain: 0.8, limits: [-40, 80], lag: 0.1, optional: true}
  # With no hand on it, the tail still answers the body.
  - {source: right palm, input: yaw, joint: tail, gain: -0.6, limits: [-35, 35], lag: 0.4, optional: true}
  - {source: right palm, input: left, joint: tail, output: yaw, gain: 0.6, limits: [-35, 35], lag: 0.4, optional: true}
  - {source: left thumb, input: gap, joint: jaw, gain: 1, limits: [0, 35], optional: true}
