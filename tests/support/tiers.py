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
# These take seconds each: they go through all of Freedoom, many random cases or huge input.
SLOW = {
    "test_a_damaged_source_merges_or_is_refused",
    "test_a_killed_build_leaves_the_old_output_or_the_new",
    "test_a_stored_release_is_kept_by_the_version_in_its_text",
    "test_a_release_accepts_a_librarys_sources_but_no_other_script",
    "test_after_any_edit_the_cached_build_equals_a_clean_one",
    "test_an_iwad_rebuilt_by_deutex_differs_only_in_what_deutex_drops",
    "test_any_scribble_gets_sound_nodes_and_blocks",
    "test_damage_is_survived_and_a_changed_picture_is_never_called_equal",
    "test_damaged_binary_maps_give_a_map_or_a_diagnostic",
    "test_deutex_and_wadpipe_read_each_other",
    "test_every_note_of_freedoom_starts_within_half_a_tic",
    "test_freedoom_becomes_editable_files",
    "test_freedoom_comes_back_the_same",
    "test_freedoom_is_as_small_as_wadptr_makes_it_and_no_different",
    "test_iwad_art_is_refused_unless_allowed",
    "test_large_real_input_is_taken",
    "test_more_pictures_take_no_more_memory",
    "test_one_erased_pixel_changes_nothing_about_a_cyan_background",
    "test_oversized_input_is_refused",
    "test_quiet_leaves_the_warnings_and_errors",
    "test_rebuilt_map_is_sound",
    "test_the_sample_release_is_the_same_bytes_everywhere",
    "test_two_builds_at_once_both_succeed",
    "test_two_swapped_maps_are_two_changes",
    "test_under_random_damage_remembered_findings_equal_fresh_ones",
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
