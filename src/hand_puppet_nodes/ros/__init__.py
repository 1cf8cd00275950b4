"""The bus on ROS 2. Nothing else imports ROS."""
