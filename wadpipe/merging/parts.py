"""Find the scripts that are not known by their names: included ones, and those for one game."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import TOP, path_key, place_of, split_filter
from wadpipe.formats.pk3.references import resolved
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.table import NO_SCRIPT, SCRIPTS
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import LOOSE, Resource, script_of


def as_scripts(resources: Sequence[Resource]) -> list[Resource]:
    """The same resources, with each such file named as the lump whose language it is in."""
    seen = [_unfiltered(each) for each in resources]
    # Each game's filter may have a file of its own at one path.
    by_path = grouped(
        (path_key(split_filter(x.path)[1]), at) for at, x in enumerate(resources) if x.path
    )
    by_name = {x.name: [at] for at, x in enumerate(resources) if x.space == LOOSE}
    queue = [each for each in seen if script_of(each) is not NO_SCRIPT]
    for script in queue:
        for include in includes(script.data, script.name):
            found = by_path.get(resolved(include.path, script.path))
            for at in found or by_name.get(upper_name(include.path)) or ():
                if script_of(seen[at]) is NO_SCRIPT:
                    seen[at] = _as_lump(seen[at], script.name)
                    queue.append(seen[at])
    return seen


def _unfiltered(resource: Resource) -> Resource:
    place = place_of(split_filter(resource.path)[1]) if split_filter(resource.path)[0] else None
    is_script = place and place.folder == TOP and place.name in SCRIPTS
    return _as_lump(resource, place.name) if place and is_script else resource


def _as_lump(resource: Resource, name: str) -> Resource:
    return structs.replace(resource, kind="lumps", name=name, range="")
