"""The editor: its commands, its playhead and recording, as `keyframe_recorder` runs them."""
