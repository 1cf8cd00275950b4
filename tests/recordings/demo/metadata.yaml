rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798213493072298134
  duration:
    nanoseconds: 6481415764
  message_count: 261
  topics_with_message_count:
  - topic_metadata:
      name: /puppet/rig
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability: 1\n  history:
        3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 1
  - topic_metadata:
      name: /puppet/settings
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability: 1\n  history:
        3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 7
  - topic_metadata:
      name: /puppet/hands/raw
      type: sensor_msgs/msg/PointCloud2
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability: 2\n  history:
        3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      type_description_hash: RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
    message_count: 126
  - topic_metadata:
      name: /puppet/pose
      type: sensor_msgs/msg/PointCloud2
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability: 2\n  history:
        3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      type_description_hash: RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
    message_count: 126
  - topic_metadata:
      name: /puppet/view
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability: 2\n  history:
        3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 2\n- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 854775807, sec: 9223372036}\n  depth: 0\n  durability:
        2\n  history: 3\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness:
        1\n  liveliness_lease_duration: {nsec: 854775807, sec: 9223372036}\n  reliability:
        1"
      type_description_hash: RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8
    message_count: 1
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - demo.mcap
  files:
  - path: demo.mcap
    starting_time:
      nanoseconds_since_epoch: 1798213493072298134
    duration:
      nanoseconds: 6481415764
    message_count: 261
  custom_data:
    hand_puppet_format: '1'
  ros_distro: ''
