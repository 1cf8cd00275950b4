# For `handpuppet launch fingers`: the body stands, and the fingers follow at once, side for side.
/**/puppet_mapper:
  ros__parameters:
    fingers: true
    move_body: false
    view: back
/**/hand_identifier:
  ros__parameters:
    settle_time: 0.0
# A later launch of the same project must not be left with a body that stands still.
/**/keyframe_recorder:
  ros__parameters:
    keep_settings: false
