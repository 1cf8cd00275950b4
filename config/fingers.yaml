# For `handpuppet launch fingers`: the body stands, and the fingers follow at once, side for side.
/**/puppet_mapper:
  ros__parameters:
    fingers: true
    move_body: false
    view: back
/**/hand_identifier:
  ros__parameters:
    settle_time: 0.0
