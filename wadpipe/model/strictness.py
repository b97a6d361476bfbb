"""What `allow` and `--strict` make of a run's warnings."""

from collections.abc import Container, Iterable

from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.wording import count, some

# The warnings of reading, converting and merging. Allowing one of these only spares it from
# --strict: an error of the same name leaves nothing to build with.
WARNINGS = frozenset(
    {
        "animated-image",
        "animation-changed",
        "bad-map-index",
        "blockmap-left-empty",
        "boss-changed",
        "changes-every-map",
        "conflict",
        "cut-name",
        "damaged-picture",
        "decohack",
        "empty-output",
        "exit-changed",
        "flat-holes",
        "guessed-offset",
        "ignored-offset",
        "kept-sound",
        "left-out",
        "malformed-midi",
        "map-needs-port",
        "midi-events-dropped",
        "midi-loop-lost",
        "no-match",
        "not-compiled",
        "not-remapped",
        "output-name",
        "overrides-iwad-patch",
        "rebuild-differs",
        "rebuild-fails",
        "renamed-map",
        "screen-holes",
        "screen-size",
        "silent-tail",
        "silent-tone",
        "skipped-script",
        "sky-changed",
        "solid-background",
        "solid-cyan",
        "song-changed",
        "song-stays-midi",
        "sound-clipped",
        "sound-loop-lost",
        "sound-lost",
        "split-map",
        "stale-reference",
        "stale-reject",
        "tangled-animation",
        "title-changed",
        "translucent-image",
        "turned-image",
        "unheard-song",
        "unreachable-map",
        "unrepaired",
        "unused-option",
        "wide-pitch-bend",
        "wolf-dead-door",
        "wolf-level-order",
        "wolf-many-levels",
        "wolf-misplaced-object",
        "wolf-missing-level",
        "wolf-no-exit",
        "wolf-no-start",
        "wolf-unknown-object",
        "wolf-unknown-wall",
    }
)


def strict_errors(found: Iterable[Diagnostic], allowed: Container[str]) -> list[Diagnostic]:
    """One error, if any of the warnings is not allowed."""
    rules = [x.rule for x in found if x.level == "warning" and x.rule not in allowed]
    if not rules:
        return []
    names = list(dict.fromkeys(rules))
    what = f"{count(len(rules), 'warning')} under --strict: {some(names, shown=6)}"
    why = "--strict fails on any warning that is not allowed"
    fix = f"mend what each one says, or accept them with --allow {','.join(names)}"
    return [error("strict", what, "--strict", why=why, fix=fix)]
