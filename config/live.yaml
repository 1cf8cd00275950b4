# The settings most often changed, at their defaults. Copy this file, edit it, and give it as
# params_file:=FILE or --params-file FILE. docs/reference.md lists every parameter.
/**/leap_driver:
  ros__parameters:
    mount: desktop
    loop: true

# A setting that is given wins over the one in a project or a bag, so these are left as comments.
#/**/hand_identifier:
#  ros__parameters:
#    filter: one_euro
#    settle_time: 1.0
#
#/**/puppet_mapper:
#  ros__parameters:
#    left_handed: false
#    body_scale: 2.4
#    arm_scale: 9.0
