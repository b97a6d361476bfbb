"""Text lumps that several sources bring, merged as the target's engines read them."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, field, structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.pk3.paths import filter_rank, filters_overlap, split_filter
from wadpipe.formats.scripts.language import ALL_MAPS, Piece, Section
from wadpipe.formats.scripts.table import CUMULATIVE, SCRIPTS, reading
from wadpipe.linking.draft import Draft, Key, Layer, defined_space
from wadpipe.linking.opening import read_lump
from wadpipe.linking.references import script_name
from wadpipe.linking.resolve import conflict
from wadpipe.linking.rewrite import refuse_unreadable
from wadpipe.model import rules
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import FILES, LOOSE, Excerpt, Resource, line_in_source
from wadpipe.model.wording import others


def sections_of(script: Resource) -> list[Section]:
    """A script that cannot be read has none: whatever must change it reports the mistake."""
    with suppress(FormatError):
        if name := script_name(script):
            return SCRIPTS[name].language.sections(script.data)
    return []


def slots_with_rows(script: Resource) -> list[str]:
    slots = (section.slot for section in sections_of(script))
    return [slot for slot in dict.fromkeys(slots) if slot not in ("", ALL_MAPS)]


def without(script: Resource, gone: Sequence[Section]) -> Resource:
    if not gone:
        return script
    return edited([script], SCRIPTS[script_name(script)].language.without(script.data, gone))


def without_rows(script: Resource, slots: Container[str]) -> Resource | None:
    """None if those maps' rows were all that it had."""
    sections = sections_of(script)
    gone = [section for section in sections if section.slot in slots]
    return None if gone and len(gone) == len(sections) else without(script, gone)


def only_rows(script: Resource, slot: str) -> Resource | None:
    """A script with just this map's rows, if it has any."""
    name = script_name(script)
    sections = read_lump(script, SCRIPTS[name].language.sections) if name else []
    if all(section.slot != slot for section in sections):
        return None
    return without(script, [each for each in sections if each.slot not in (slot, ALL_MAPS)])


def edited(scripts: Sequence[Resource], pieces: Iterable[Piece]) -> Resource:
    """A script made of pieces of these, which knows whose line each of its lines is."""
    texts, excerpts, line = [], [], 1
    for text, start, number in pieces:
        script, length = scripts[number], text.count(b"\n")
        inside = (x.start for x in script.excerpts if start < x.start <= start + length)
        for at in (start, *inside):
            origin, there = line_in_source(script.origin, script.excerpts, at)
            excerpts.append(Excerpt(line + at - start, origin, there if start else 0))
        texts.append(text)
        line += length
    return structs.replace(scripts[-1], data=b"".join(texts), excerpts=tuple(excerpts))


class _Part(Struct, eq=False):
    """One script in the mod, or one file that a script includes."""

    key: Key
    script: Resource
    layer: Layer
    sections: list[Section] | None = None  # if it can be read
    lost: set[str] = field(default_factory=set)  # the subjects on which it gives way

    @property
    def game(self) -> str:
        """The filter/ folder that it lies in. Those load after the rest of their file."""
        return split_filter(self.script.path)[0].lower()


def merge_scripts(layers: Sequence[Layer], draft: Draft) -> None:
    if len(layers) < 2:
        return
    order = {id(layer): at for at, layer in enumerate(layers)}
    for name, parts in grouped((script_name(x.script), x) for x in _parts(draft)).items():
        parts.sort(key=lambda part: order[id(part.layer)])
        script, read = SCRIPTS[name], reading(name, draft.target, draft.game)
        if script.language.describes_surfaces:
            _drop_beaten_definitions(parts, draft)
        if parts[0].layer is parts[-1].layer or not (read or script.is_always_used):
            continue
        if script.language.has_sections:
            _merge(name, parts, draft, joins=read == "last" or script.language.is_always_joined)
        elif read == "last":
            _keep_one(name, parts, draft)


def _parts(draft: Draft) -> Iterator[_Part]:
    for space in (LOOSE, FILES):
        for key, each in draft.own(space).items():
            if script_name(each) in CUMULATIVE:
                yield _Part((space, key), each, draft.bringers[space, key])


def _drop_beaten_definitions(parts: Sequence[_Part], draft: Draft) -> None:
    """The engine would take a script's definition over the image or texture that has beaten it."""
    for part in parts:
        gone = []
        for section in sections_of(part.script):
            if section.about and section.about.defines:
                key = defined_space(section.about), section.about.names[0]
                if part.script.origin in draft.losers.get(key, ()):
                    gone.append(section)
        _store(part, without(part.script, gone), draft)


def _store(part: _Part, script: Resource, draft: Draft) -> None:
    part.script = draft.own(part.key[0])[part.key[1]] = script


def _keep_one(name: str, parts: Sequence[_Part], draft: Draft) -> None:
    """The engines read only the last, and wadpipe cannot join two."""
    held = parts[0]
    for part in parts[1:]:
        if (
            part.layer is held.layer
            or part.game != held.game
            or conflict(
                f"lumps/{name}", held.script.origin, part.script.origin, draft, is_harmless=True
            )
        ):
            held = part
        else:
            del draft.own(part.key[0])[part.key[1]]


def _merge(name: str, parts: list[_Part], draft: Draft, *, joins: bool) -> None:
    language = SCRIPTS[name].language
    if joins:  # of a source's own, the engines never read any but the last
        at_top = {id(part.layer): part for part in parts if part.key[0] == LOOSE}
        is_all_read = reading(name, draft.target, draft.game) == "all"
        parts = [x for x in parts if is_all_read or x.key[0] != LOOSE or at_top[id(x.layer)] is x]
    for part in parts:
        try:
            part.sections = language.sections(part.script.data)
        except FormatError as cause:
            refuse_unreadable(part.script, cause, draft)
    parts = [part for part in parts if part.sections is not None]
    _reconcile(name, parts, draft, joins=joins)
    for part in parts:
        lost = [each for each in part.sections or () if each.subject in part.lost]
        _store(part, without(part.script, lost), draft)
    joined = [part for part in parts if part.key[0] == LOOSE and not part.script.script]
    if joins and len(joined) > 1:
        scripts = [part.script for part in joined]
        _store(joined[0], edited(scripts, language.join([x.data for x in scripts])), draft)
        for part in joined[1:]:
            del draft.own(LOOSE)[part.key[1]]


def _reconcile(name: str, parts: Sequence[_Part], draft: Draft, *, joins: bool) -> None:
    """Work out what each part loses to the others."""
    # A lump that stands in for the game's has to repeat it, and means nothing by that.
    stock = [x for x in draft.original(LOOSE).values() if x.name == name and joins]
    games = {each.subject: each.value for lump in stock for each in sections_of(lump)}
    holders: dict[str, dict[str, tuple[_Part, Section]]] = {}  # by subject, then by game
    for part in parts:
        said = {each.subject: each for each in part.sections or () if each.subject}
        shared: list[tuple[_Part, Section]] = []
        contested: list[tuple[tuple[_Part, bool], str]] = []
        for subject, new in said.items():
            for rival, old in holders.get(subject, {}).values():
                if rival.layer is part.layer or not filters_overlap(rival.game, part.game):
                    continue
                shared.append((rival, old))
                if new.value != old.value and new.value == games.get(subject):
                    part.lost.add(subject)
                elif new.value != old.value and old.value != games.get(subject):
                    contested.append(((rival, new.changes_play), subject))
        for (rival, changes_play), subjects in grouped(contested).items():
            origins = rival.script.origin, part.script.origin
            if not conflict(name, *origins, draft, is_harmless=not changes_play, rows=subjects):
                part.lost.update(subjects)
        for rival, old in shared:
            # Hexen has room for only so many definitions, so one lump must not hold any twice.
            is_read_later = filter_rank(rival.game) > filter_rank(part.game)
            if old.subject not in part.lost and (joins or is_read_later):
                rival.lost.add(old.subject)
        for subject in said.keys() - part.lost:
            holders.setdefault(subject, {})[part.game] = part, said[subject]


def refuse_skins(draft: Draft) -> None:
    """ZDoom hides every lump of a WAD that has a skin from all but that skin (SkinHack)."""
    if not draft.own("maps") or not reading("S_SKIN", draft.target, draft.game):
        return
    skins = [x for x in draft.own(LOOSE).values() if x.name.startswith("S_SKIN") and not x.path]
    if skins:
        draft.error(
            rules.SKIN_WITH_MAPS,
            f"{skins[0].name} would be in one WAD with maps{others(len(skins))}",
            skins[0].where,
            why="ZDoom takes a WAD that has it for a player's skin, and loads none of its maps",
            fix=f"ship the skin as a file of its own, or add `exclude: [{skins[0].name}]`",
        )
