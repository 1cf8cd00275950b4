# The settings of `launch vr`. Copy this file, edit it, and give it as params_file:=FILE.
/**/leap_driver:
  ros__parameters:
    mount: headset
    infrared: true

#/**/hand_identifier:
#  ros__parameters:
#    head_mount: 0.08 0 0 0 0 0
#
#/**/grabber:
#  ros__parameters:
#    gamepad_file: ~/my_gamepad.yaml
