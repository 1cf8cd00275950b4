"""What `make test` leaves to `make test-all`, so that CI ends within 25 minutes on two cores."""

from collections import Counter
from fnmatch import fnmatchcase

# Slow scenarios whose parts other tests reach too.
_LEFT_OUT = (
    "test_a_replay_gives_the_live_poses_*[[]isolated]",
    "test_isolated_nodes_and_perform_give_the_same_poses",
    "test_bag_play_feeds_a_running_graph_and_bag_record_keeps_that",
    "test_types_that_are_not_installed_are_skipped_by_name",
    "test_ros_bags_are_played[[]talker_sqlite3]",
    "test_nodes_may_start_in_any_order",
    "test_a_signal_ends_everything_cleanly_*[[]2-isolated]",
    "test_a_signal_ends_everything_cleanly_*[[]15-together]",
    "test_static_peers_find_each_other_without_multicast",
    "test_the_subnet_range_finds_a_driver_by_multicast",
    "test_a_kill_costs_less_than_a_second_*[[]sqlite3]",
    "test_the_job_with_hands_alone",
    "test_the_tools_of_the_page",
    "test_two_puppets_with_two_performers_share_a_studio",
    "test_a_wheel_from_the_source_archive_holds_what_a_git_url_installs",
    "test_any_rotation_mode_and_object_scale_plays_as_the_stage_does[[]stretched]",
    "test_a_take_and_a_shot_are_exported_with_travel_on_the_root",
    "test_blender_installs_it_and_switches_it_on",
    "test_random_commands_undos_and_reopenings_lose_nothing[[][2-9]]",
    "test_random_commands_undos_and_reopenings_lose_nothing[[]??]",
    # Those of tests/platforms/test_program.py, which are for the other systems.
    "test_a_take_survives_a_kill_and_is_exported_and_reduced",
    "test_a_mesh_is_solved_and_a_bag_is_recorded",
    "test_a_bag_from_linux_gives_the_same_poses",
    "test_real_hands_become_keys",
    "test_real_clips_are_retargeted_joined_and_read_from_fbx",
    "test_real_markers_and_a_real_mesh",
)
# One check over many files or values, of which every third is taken.
_SAMPLED = (
    "test_wild_hands_leave_the_puppet_planted_balanced_and_smooth",
    "test_arms_stay_out_of_the_trunk",
    "test_the_head_turns_first_and_the_trunk_takes_the_rest",
    "test_a_left_finger_chooses_the_arm_that_follows",
    "test_a_right_finger_lifts_its_leg_alone",
    "test_the_right_hand_moves_the_pelvis_by_equation_1",
    "test_a_real_clip_on_a_real_rig",
    "test_a_real_file_*",
    "test_the_chosen_clip_of_a_real_character_converts",
    "test_an_export_is_read_back_as_it_was",
    "test_roles_whatever_the_facing_scale_and_rest_pose",
    "test_the_tolerance_holds_on_every_frame_and_the_report_is_true",
)


def is_usual(tests):
    """Whether each is among those of `make test`."""
    cases = Counter()
    for test in tests:
        case = cases[test.path, test.originalname]
        cases[test.path, test.originalname] += 1
        thinned = case % 3 and _matches(test.originalname, _SAMPLED)
        yield not (thinned or _matches(test.name, _LEFT_OUT))


def _matches(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)
