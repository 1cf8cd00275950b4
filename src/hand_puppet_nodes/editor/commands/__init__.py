"""The commands of `keyframe_recorder`, each beside its arguments."""
