# The gamepad's bindings. To change some, put those lines in a file of your own, under the same
# headings, and give its path as the grabber's `gamepad_file`. docs/devices.md explains them.
version: 1
dead_zone: 0.15

# Where each control is on `joy`, as the studio and ROS's game_controller_node send it.
controls:
  a: button 0
  b: button 1
  x: button 2
  y: button 3
  back: button 4
  guide: button 5
  start: button 6
  left_click: button 7
  right_click: button 8
  lb: button 9
  rb: button 10
  dpad_up: button 11
  dpad_down: button 12
  dpad_left: button 13
  dpad_right: button 14
  left_stick_left: axis 0 positive
  left_stick_right: axis 0 negative
  left_stick_up: axis 1 positive
  left_stick_down: axis 1 negative
  right_stick_left: axis 2 positive
  right_stick_right: axis 2 negative
  right_stick_up: axis 3 positive
  right_stick_down: axis 3 negative
  lt: axis 4 negative
  rt: axis 5 negative

# `lt + b` is b while lt is held. Give several with commas between, or `none`.
actions:
  # Moving about
  forward: left_stick_up
  backward: left_stick_down
  left: left_stick_left
  right: left_stick_right
  up: right_stick_up
  down: right_stick_down
  turn_left: right_stick_left
  turn_right: right_stick_right
  look_up: lt + right_stick_up
  look_down: lt + right_stick_down
  recentre: back

  # Grabbing with an index tip
  grab: a
  grab_left: lb
  grab_right: rb

  # Posing with no hands
  next_part: x
  previous_part: lt + x
  hold_part: rt
  part_left: rt + left_stick_left
  part_right: rt + left_stick_right
  part_up: rt + left_stick_up
  part_down: rt + left_stick_down
  part_away: rt + right_stick_up
  part_nearer: rt + right_stick_down
  part_turn_left: rt + right_stick_left
  part_turn_right: rt + right_stick_right
  part_roll_left: rt + lt + left_stick_left
  part_roll_right: rt + lt + left_stick_right
  part_tip_away: rt + lt + left_stick_up
  part_tip_nearer: rt + lt + left_stick_down
  pin: left_click

  # The timeline
  scrub_back: lt + left_stick_left
  scrub_on: lt + left_stick_right
  previous_key: dpad_left
  next_key: dpad_right
  previous_frame: lt + dpad_left
  next_frame: lt + dpad_right
  longer: dpad_up
  shorter: dpad_down
  play: start
  key: lt + a
  delete_key: y
  undo: b
  redo: lt + b
  floor_lock: right_click
