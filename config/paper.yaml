# The marionette as in Oshita, Senju and Morishige's paper, wherever the default differs.
/**/hand_identifier:
  ros__parameters:
    labelling: greedy
    flexion_measure: height
    filter: moving_average
/**/balance_controller:
  ros__parameters:
    whole_body: false
