"""Mark the tests that start an engine, the browser or Wine, by what their code calls.

Those and the `SLOW` ones are left out of the quick tests.
"""

import inspect
from functools import cache, partial
from types import CodeType

from support import engine, zdoom

MARKS = ("engine", "browser", "wine")
_STARTS_AN_ENGINE = {engine._run, zdoom._vizdoom}
_FIXTURES = {"browser": "browser", "any_browser": "browser", "wine": "wine", "packager": "wine"}
# These take seconds each: they go through all of Freedoom, many cases or commands, or huge input.
SLOW = {
    "test_a_4096_square_image_needs_little_more_memory_than_its_pixels",
    "test_a_complete_sprite_set_stays_complete",
    "test_a_damaged_source_merges_or_is_refused",
    "test_a_damaged_wad_is_refused_or_builds_unless_warned",
    "test_a_fault_has_its_level_on_each_target",
    "test_a_foreign_or_read_only_output_needs_force",
    "test_a_killed_build_leaves_the_old_output_or_the_new",
    "test_a_killed_init_is_finished_by_the_next",
    "test_a_link_out_of_the_project_is_an_error_and_one_inside_is_followed",
    "test_a_manifest_of_the_first_format_opens",
    "test_a_map_that_was_edited_as_it_moved_tells_of_both",
    "test_a_map_that_went_is_told_of_by_its_own_names",
    "test_a_new_title_is_not_lost_in_a_move",
    "test_a_path_is_found_in_metadata_and_in_any_encoding",
    "test_a_release_accepts_a_librarys_sources_but_no_other_script",
    "test_a_second_repair_changes_nothing",
    "test_a_stored_release_is_kept_by_the_version_in_its_text",
    "test_after_any_edit_the_cached_build_equals_a_clean_one",
    "test_an_iwad_rebuilt_by_deutex_differs_only_in_what_deutex_drops",
    "test_any_hexen_bits_come_back",
    "test_any_scribble_gets_sound_nodes_and_blocks",
    "test_damage_is_survived_and_a_changed_picture_is_never_called_equal",
    "test_damaged_binary_maps_give_a_map_or_a_diagnostic",
    "test_damaged_old_nodes_are_no_obstacle",
    "test_deutex_and_wadpipe_read_each_other",
    "test_every_map_keeps_its_pixels_and_a_second_merge_changes_nothing",
    "test_every_note_of_freedoom_starts_within_half_a_tic",
    "test_every_reference_leads_where_it_led",
    "test_files_that_would_take_minutes_or_gigabytes_are_refused",
    "test_force_replaces_no_input",
    "test_freedoom_becomes_editable_files",
    "test_freedoom_comes_back_the_same",
    "test_freedoom_is_as_small_as_wadptr_makes_it_and_no_different",
    "test_hexen_warps_by_the_numbers_in_mapinfo",
    "test_its_features_are_reported_only_below_id24",
    "test_iwad_art_is_refused_unless_allowed",
    "test_large_real_input_is_taken",
    "test_more_pictures_take_no_more_memory",
    "test_no_number_in_a_map_can_change_unnoticed",
    "test_no_rule_has_lost_its_name",
    "test_no_text_stops_the_checks",
    "test_one_erased_pixel_changes_nothing_about_a_cyan_background",
    "test_only_the_tests_that_start_nothing_are_quick",
    "test_oversized_input_is_refused",
    "test_quiet_leaves_the_warnings_and_errors",
    "test_rebuilt_map_is_sound",
    "test_release_defaults_to_this_folder_and_verify_allows_what_it_allowed",
    "test_the_command",
    "test_the_complevel_follows_complvl_or_the_target",
    "test_the_engine_gets_the_right_arguments",
    "test_the_games_art_is_known_in_any_encoding_and_with_no_iwad_named",
    "test_the_games_art_is_known_with_a_border_or_at_4_to_3",
    "test_the_generator_makes_the_files_that_are_committed",
    "test_the_sample_release_is_the_same_bytes_everywhere",
    "test_two_builds_at_once_both_succeed",
    "test_two_swapped_maps_are_two_changes",
    "test_under_random_damage_remembered_findings_equal_fresh_ones",
    "test_verify_names_the_lumps_and_inputs_that_differ",
    "test_verify_reads_the_contents_and_not_the_manifests_word",
    "test_watching_outlives_errors_and_sees_new_folders",
}


def mark(test):
    for name in _FIXTURES.keys() & test.fixturenames:
        test.add_marker(_FIXTURES[name])
    parameters = test.callspec.params if hasattr(test, "callspec") else {}
    fixtures = [getattr(test.module, name, None) for name in test.fixturenames]
    if _starts_an_engine(_functions([test.function, fixtures, parameters])):
        test.add_marker("engine")
    if test.originalname in SLOW or any(test.get_closest_marker(name) for name in MARKS):
        test.add_marker("slow")


def _starts_an_engine(functions):
    waiting = list(functions)
    seen = set(waiting)
    while waiting:
        new = _named_by(waiting.pop()) - seen
        seen |= new
        waiting += new
    return bool(seen & _STARTS_AN_ENGINE)


@cache
def _named_by(function):
    """The tests' functions that this one names, such as `helper` or `engine.chocolate`."""
    names = _names(function.__code__)
    values = [function.__globals__.get(name) for name in names]
    for module in filter(inspect.ismodule, values.copy()):
        if module.__name__.startswith("support."):
            values += [getattr(module, name, None) for name in names]
    return set(_functions([values, function.__defaults__, function.__kwdefaults__]))


def _names(code):
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*map(_names, inner))


def _functions(value):
    """The tests' own functions in a value, which may be a table of them."""
    if isinstance(value, dict):
        yield from _functions(list(value.values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _functions(each)
    elif isinstance(value, partial):
        yield from _functions(value.func)
    elif callable(value):
        function = inspect.unwrap(value)
        if inspect.isfunction(function) and _is_ours(function.__module__ or ""):
            yield function


def _is_ours(module):
    return module.startswith("support.") or module.rpartition(".")[2].startswith("test_")
