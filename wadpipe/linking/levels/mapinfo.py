"""Carry what ZDoom would skip into the lump that it reads.

Of one file, it reads only ZMAPINFO, or else MAPINFO, or else UMAPINFO (G_ParseMapInfo).
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.engine.bosses import BOSS_SHOOTER, ZDOOM_SPECIALS, boss_actions
from wadpipe.engine.exits import next_slot, secret_slot
from wadpipe.engine.games import DOOM2
from wadpipe.engine.slots import STORIES, par_time, parse_slot, zdoom_cluster
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.specials import thing_types
from wadpipe.formats.pk3.paths import TOP, place_of, split_filter, split_path
from wadpipe.formats.scripts.language import ALL_MAPS
from wadpipe.formats.scripts.mapinfo import (
    amended,
    chosen_clusters,
    ends_game,
    has_braces,
    map_defaults,
    title_of,
)
from wadpipe.formats.scripts.table import reading
from wadpipe.formats.scripts.tokens import BOM, quoted
from wadpipe.linking.draft import Draft, Layer, keyed
from wadpipe.linking.levels.stories import LAST_WORDS
from wadpipe.linking.levels.umapinfo import as_string
from wadpipe.linking.opening import read_lump
from wadpipe.linking.references import script_name
from wadpipe.linking.scripts import slots_with_rows
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin
from wadpipe.model.level import Level, Levels
from wadpipe.model.recipe import ListedLevel
from wadpipe.model.resource import FILES, LOOSE, Resource, as_file, named
from wadpipe.model.wording import listed

_NAMES = ("ZMAPINFO", "MAPINFO")
_SILENT_CLUSTER = 7000  # far from the numbers that people choose
_TOLD_ON_ENTERING = {"MAP31": "MAP15", "MAP32": "MAP31"}  # the story after that other slot
_KEYS = {  # by fact
    "title_patch": "titlepatch",
    "exit_picture": "exitpic",
    "enter_picture": "enterpic",
    "exit_animation": "exitanim",
    "enter_animation": "enteranim",
}


def with_one_mapinfo_name(layers: Sequence[Layer], draft: Draft) -> list[Layer]:
    """A MAPINFO may have either syntax, and a ZMAPINFO only the one with braces."""
    has_new = [_has(layer, "ZMAPINFO") for layer in layers]
    alone = [layer for layer, has in zip(layers, has_new, strict=True) if not has]
    skipped = [x for layer in alone for x in layer.resources if script_name(x) == "MAPINFO"]
    if not any(has_new) or not skipped or not reading("ZMAPINFO", draft.target, draft.game):
        return list(layers)
    can_be_new = all(map(_has_braces, skipped))
    result = []
    for layer, has in zip(layers, has_new, strict=True):
        if can_be_new and not has:
            layer = _with_lumps_named(layer, "MAPINFO", "ZMAPINFO")
        elif has and not can_be_new:
            why = "ZDoom never read it, and this source's ZMAPINFO has to take its name"
            layer = draft.drop_from(layer, lambda x: _is_lump(x, "MAPINFO"), why)
            layer = _with_lumps_named(layer, "ZMAPINFO", "MAPINFO")
        result.append(layer)
    return result


def _has(layer: Layer, name: str) -> bool:
    return any(script_name(each) == name for each in layer.resources)


def _is_lump(resource: Resource, name: str) -> bool:
    """Rather than a file that one includes. It may be for one game only."""
    if resource.range != FILES:
        return resource.space == LOOSE and resource.name == name
    return resource.script == name and place_of(split_filter(resource.path)[1]) == (TOP, name)


def _has_braces(script: Resource) -> bool:
    with suppress(FormatError):
        return has_braces(script.data)
    return False


def _with_lumps_named(layer: Layer, old: str, new: str) -> Layer:
    def renamed(each: Resource) -> Resource:
        if each.range == FILES and _is_lump(each, old):
            folder, _, suffix = split_path(each.path)
            each = as_file(each, folder + new + suffix)
        if each.script == old:
            return structs.replace(each, script=new)
        return named(each, new) if (each.space, each.name) == (LOOSE, old) else each

    return layer.with_resources(map(renamed, layer.resources))


def write_mapinfo(
    levels: Levels, lines: Sequence[ListedLevel], layers: Sequence[Layer], draft: Draft
) -> None:
    own = draft.own(LOOSE)
    present = {script_name(each) for each in _scripts(draft)}.intersection(_NAMES)
    is_read = reading("ZMAPINFO", draft.target, draft.game)
    is_doom = draft.game.family == DOOM2.family  # the other games' blocks need more than these keys
    # The family's older engines read no UMAPINFO, and the later ones read it in their own way.
    if not present and not (lines and is_read and is_doom):
        return
    unsaid = [slot for slot, level in levels.items() if not _can_be_said(level)]
    if not present and unsaid:
        _warn_of_no_mapinfo(unsaid, levels, draft)
        return
    name = min(present or _NAMES, key=_NAMES.index)
    lines = lines if is_doom else ()
    defaults = _projects_defaults(name, draft) if lines else ""
    kept = _projects_clusters(name, lines, draft)
    made = _clusters(lines, levels, kept)
    clusters = kept | made
    defined = _amend(name, lines, levels, clusters, defaults, draft)
    for line in lines:
        is_told = levels[line.slot].story not in (None, (), LAST_WORDS)
        if line.wad and is_told and line.slot in kept and line.slot in defined:
            what = f"ZDoom may not show the entry's story after {line.slot}"
            why = f"the project's {name} puts the map in cluster {kept[line.slot]}"
            fix = "give the level a `story`, which takes it out of that cluster"
            draft.warning(rules.LEFT_OUT, what, line.origin, why=why, fix=fix)
    if len(present) > 1:  # some ports know only the older name
        _amend("MAPINFO", lines, levels, {}, "", draft)
    # A source that has both wrote each for its own ports.
    on_purpose = {x for layer in layers if _has(layer, name) for x in layer.levels}
    placed = draft.moved_slots.keys() | {line.slot for line in lines}
    on_purpose -= {slot for slot, level in levels.items() if level.is_amended}
    lacking = [slot for slot in levels if slot not in defined]
    carried = [slot for slot in lacking if slot in placed or (is_read and slot not in on_purpose)]
    if not is_doom:
        carried = []
    starts = {*carried, *(line.slot for line in lines if any(x.episode for x in lines))}
    blocks = [text for slot in levels if slot in starts for text in _episodes(slot, levels[slot])]
    blocks += [
        _block(slot, levels[slot], clusters.get(slot), slot in kept, draft) for slot in carried
    ]
    blocks += {n: _cluster(n, levels[slot], draft) for slot, n in made.items()}.values()
    if blocks:
        # In a lump of their own, as one lump cannot mix blocks with and without braces.
        text = "\n".join([f"{defaults}\n", *blocks] if defaults else blocks)
        origin = Origin(levels[carried[0]].origin.file if carried else lines[0].origin.file)
        own |= keyed([Resource("lumps", name, text.encode("latin-1"), origin)])[LOOSE]
    if is_read:
        lost = [x for x in lacking if x not in carried or x in unsaid]
        _warn_of_skipped("UMAPINFO", name, lost, draft)
    if is_read and len(present) > 1:
        old = (each for each in _scripts(draft) if script_name(each) == "MAPINFO")
        lost = [x for each in old for x in slots_with_rows(each) if x not in {*defined, *carried}]
        _warn_of_skipped("MAPINFO", name, lost, draft)


def _scripts(draft: Draft) -> list[Resource]:
    return [x for space in (FILES, LOOSE) for x in draft.own(space).values() if script_name(x)]


def _is_entrys(space: str, key: str, draft: Draft) -> bool:
    return bool(draft.bringers[space, key].entry)


def _projects_defaults(name: str, draft: Draft) -> str:
    """The sources' `defaultmap`, which has to be repeated in every lump that it is to hold in."""
    found = []
    for space in (LOOSE, FILES):
        for key, script in draft.own(space).items():
            if script_name(script) != name or _is_entrys(space, key, draft):
                continue
            defaults = read_lump(script, map_defaults)
            if defaults and _has_braces(script):
                found.append(defaults)
            elif defaults:
                what = "this `defaultmap` will not apply to the maps that `levels` describes"
                why = "their blocks have braces, and one lump cannot mix the two syntaxes"
                fix = f"rewrite this {name} in the syntax with braces"
                draft.warning(rules.SKIPPED_SCRIPT, what, script.where, why=why, fix=fix)
    return " ".join(found)


def _projects_clusters(name: str, lines: Sequence[ListedLevel], draft: Draft) -> dict[str, int]:
    """Those that the sources chose for the levels. A hub or a story may hang on each."""
    chosen: dict[str, tuple[int, Resource]] = {}
    for space in (LOOSE, FILES):
        for key, script in draft.own(space).items():
            if script_name(script) != name or _is_entrys(space, key, draft):
                continue
            for slot, number in read_lump(script, chosen_clusters).items():
                if slot != ALL_MAPS or _has_braces(script):  # or else it is not repeated
                    chosen[slot] = number, script
    kept = {}
    for line in lines:
        found = chosen.get(line.slot, chosen.get(ALL_MAPS))
        if found and line.story:
            draft.warning(
                rules.LEFT_OUT,
                f"its `story` takes {line.slot} out of cluster {found[0]} of {found[1].origin}",
                line.story.origin,
                why="a story needs a cluster of its own, so the level leaves any hub or text",
                fix=f"remove `story`, and give the cluster or the map an `exittext` in that {name}",
            )
        elif found:
            kept[line.slot] = found[0]
    return kept


def _clusters(lines: Sequence[ListedLevel], levels: Levels, kept: Container[str]) -> dict[str, int]:
    """Before GZDoom 3, a story belongs to a cluster, and is told on the way out of it."""
    clusters = {}
    for number, line in enumerate(lines, _SILENT_CLUSTER + 1):
        if line.slot in kept:
            continue
        teller = _TOLD_ON_ENTERING.get(line.slot, line.slot)
        is_retold = teller in STORIES and teller in levels and levels[teller].story is None
        if levels[line.slot].story:
            clusters[line.slot] = number
        elif not is_retold:  # by DEHACKED, in the game's own cluster
            clusters[line.slot] = _SILENT_CLUSTER
    return clusters


def _cluster(number: int, level: Level, draft: Draft) -> str:
    lines = []
    if level.story:
        lines.append(f"exittext = {_as_text(*level.story)}")
    if level.story and level.story_song:
        lines.append(f"music = {quoted(level.story_song)}")
    if level.story and level.story_backdrop:
        lines.append(f"{_backdrop_key(level, draft)} = {quoted(level.story_backdrop)}")
    return f"cluster {number}\n{_braced(lines)}"


def _backdrop_key(level: Level, draft: Draft) -> str:
    name = level.story_backdrop or ""
    return "pic" if draft.find(LOOSE, name) and not draft.find("flats", name) else "flat"


def _amend(
    name: str,
    lines: Sequence[ListedLevel],
    levels: Levels,
    clusters: Mapping[str, int],
    defaults: str,
    draft: Draft,
) -> set[str]:
    """Put what the list says into the blocks that there are. Returns every block's slot."""
    defined: set[str] = set()
    for space in (LOOSE, FILES):
        for key, script in draft.own(space).items():
            if script_name(script) != name:
                continue
            slots = slots_with_rows(script)
            defined.update(slots)
            is_entrys = _is_entrys(space, key, draft)
            for line in (line for line in lines if line.slot in slots):
                level, cluster = levels[line.slot], clusters.get(line.slot)
                script = _amended(script, line, level, cluster, is_entrys, draft)
            if defaults and is_entrys and _has_braces(script):
                data = f"{defaults} ".encode("latin-1") + script.data.removeprefix(BOM)
                script = structs.replace(script, data=data)
            draft.own(space)[key] = script
    return defined


def _amended(
    script: Resource,
    line: ListedLevel,
    level: Level,
    cluster: int | None,
    is_entrys: bool,
    draft: Draft,
) -> Resource:
    keys = _keys(line.slot, level, draft)
    if cluster:
        keys["cluster"] = str(cluster)
    if level.author and _has_braces(script):
        keys["author"] = _as_text(level.author)
    # An ending that the project wrote for its last level is better than the usual one.
    is_ended = level.ends_game and not line.end and not is_entrys
    if is_ended and read_lump(script, lambda text: ends_game(text, line.slot)):
        del keys["next"]
        if not level.secret:
            del keys["secretnext"]
    if not level.title_patch:  # the slot's picture would show the game's title, not the block's
        keys.pop("titlepatch", None)
    is_said = {
        "next": line.wad or line.next or line.end,
        "secretnext": line.wad or line.secret or line.end,
        "cluster": line.wad or line.story,
        "titlepatch": line.title,
        "author": line.author,
        "music": line.music,
        "sky1": line.sky,
        "par": line.par is not None,
    }
    said = {key: keys[key] for key in is_said if is_said[key] and key in keys}
    defaults = {key: value for key, value in keys.items() if key in ("next", "titlepatch")}
    # An entry's `lookup` finds the game's title, as its DEHACKED has stayed out.
    is_lost = line.wad and not read_lump(script, lambda text: title_of(text, line.slot))
    title = _as_text(level.title) if level.title and (line.title or is_lost) else None
    data = read_lump(script, lambda text: amended(text, line.slot, title, said, defaults))
    return structs.replace(script, data=data)


def _keys(slot: str, level: Level, draft: Draft) -> dict[str, str]:
    """A block replaces the game's, so it has to repeat what the slot gave."""
    game, way_out = draft.game, _way_out(slot, level, draft)
    secret = level.secret or (None if level.next or level.ends_game else secret_slot(slot))
    names = {
        "music": level.song or game.song(slot),
        "sky1": level.sky or game.sky(slot) or game.sky_textures[0],
        **{key: getattr(level, fact) for fact, key in _KEYS.items()},
    }
    if level.title is None and slot in game.songs:
        names["titlepatch"] = level.title_patch or game.title_patch(slot)
    keys = {"next": way_out, "secretnext": quoted(secret) if secret else way_out}
    keys |= {key: quoted(name) for key, name in names.items() if name}
    if level.par is not None:
        keys["par"] = str(level.par)
    return keys


def _way_out(slot: str, level: Level, draft: Draft) -> str:
    ending = level.endings[-1] if level.endings and level.ends_game else None
    following = level.next or next_slot(draft.game, slot)
    if following and not ending:
        return quoted(following)
    if ending and ending.kind == "picture":
        return f"EndPic, {quoted(ending.lump)}"
    if ending and ending.kind in ("cast", "bunny"):
        return '"EndGameC"' if ending.kind == "cast" else '"EndGame3"'
    episode, _ = parse_slot(slot) or (0, 0)
    return f'"EndGame{(episode if episode <= 4 else 1) or "C"}"'


def _block(
    slot: str, level: Level, cluster: int | None, is_projects_cluster: bool, draft: Draft
) -> str:
    if is_projects_cluster and level.story == LAST_WORDS:  # the cluster has the last word
        level = level.with_facts(story=None, secret_story=None)
    lines = [f"{key} = {value}" for key, value in _keys(slot, level, draft).items()]
    if level.par is None and par_time(slot):
        lines.append(f"par = {par_time(slot)}")
    if cluster := cluster or zdoom_cluster(slot):
        lines.append(f"cluster = {cluster}")
    # An ending with no story of the map's own is shown only after the cluster's.
    is_silent = level.story is not None or not (slot in STORIES or level.ends_game)
    if is_silent and not is_projects_cluster:
        lines.append("noclustertext")
    label = level.facts().get("LABEL")
    if label:
        lines.append('label = "*"' if label[0].lower() == "clear" else f"label = {label[0]}")
    if level.author:
        lines.append(f"author = {_as_text(level.author)}")
    actions = level.bosses.actions if level.bosses else boss_actions(draft.game, slot)
    specials = (
        f'specialaction = "{action.actor}", {ZDOOM_SPECIALS[action.special].format(action.tag)}'
        for action in actions
        if action.actor and action.special in ZDOOM_SPECIALS
    )
    lines += dict.fromkeys(specials)
    if _has_telefrags(slot, draft):
        lines.append("allowmonstertelefrags")
    if level.facts().get("NOINTERMISSION", ("",))[0].lower() == "true":
        lines.append("nointermission")
    lines += _stories(level, draft)
    return f"map {slot} {_title(slot, level, draft)}\n{_braced(lines)}"


def _has_telefrags(slot: str, draft: Draft) -> bool:
    """They go with the map that was made for MAP30, or that has its boss and is put there."""
    if draft.moved_slots.get(slot, slot) == "MAP30":
        return True
    return slot == "MAP30" and BOSS_SHOOTER in thing_types(draft.whole("maps")[slot].members)


def _braced(lines: Sequence[str]) -> str:
    return "{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _as_text(first: str, *others: str) -> str:
    """Lines to be shown. Even in quotes, `lookup` and a leading `$` ask for a string by name."""
    if first.startswith("$"):
        first = f" {first}"
    elif first.lower() == "lookup":
        first = f"{first} "
    return ", ".join(map(as_string, (first, *others)))


def _title(slot: str, level: Level, draft: Draft) -> str:
    if level.title is not None:
        return _as_text(level.title)
    episode, number = parse_slot(slot) or (0, 0)
    return (
        f'lookup "HUSTR_{slot if episode else number}"' if draft.game.plays(slot) else f'"{slot}"'
    )


def _stories(level: Level, draft: Draft) -> Iterator[str]:
    for way, story in (("Normal", level.story), ("Secret", level.secret_story)):
        if not story:
            continue
        yield f"exittext = {way}, {_as_text(*story)}"
        if level.story_song:
            yield f"textmusic = {way}, {quoted(level.story_song)}"
        if level.story_backdrop:
            yield f"text{_backdrop_key(level, draft)} = {way}, {quoted(level.story_backdrop)}"


def _episodes(slot: str, level: Level) -> Iterator[str]:
    if not level.episodes:
        return
    if level.episodes.clears:
        yield "clearepisodes\n"
    for picture, labels in level.episodes.added:
        said = zip(("picname", "name", "key"), (picture, *labels), strict=False)
        lines = [f"{k} = {_as_text(x) if k == 'name' else as_string(x)}" for k, x in said if x]
        yield f"episode {slot}\n{_braced(lines)}"


def _can_be_said(level: Level) -> bool:
    actions = level.bosses.actions if level.bosses else ()
    return all(each.actor and each.special in ZDOOM_SPECIALS for each in actions)


def _warn_of_no_mapinfo(unsaid: Sequence[str], levels: Levels, draft: Draft) -> None:
    """A ZMAPINFO would hide the UMAPINFO, and a map without its boss action may have no way out."""
    lost = "the older ZDoom ports get none of the list's titles, exits and endings"
    if moved := [x for x, old in draft.moved_slots.items() if old == "MAP30" != x]:
        lost += f", and monsters do not telefrag in {listed(moved)}"
    draft.warning(
        rules.SKIPPED_SCRIPT,
        f"no ZMAPINFO is written, as only UMAPINFO holds the boss actions of {listed(unsaid)}",
        levels[unsaid[0]].origin,
        why=lost,
        fix="give that map's WAD a ZMAPINFO whose block has each as a `specialaction`",
    )


def _warn_of_skipped(name: str, rival: str, slots: Sequence[str], draft: Draft) -> None:
    lumps = {script_name(each): each for each in _scripts(draft)}
    if slots and name in lumps:
        draft.warning(
            rules.SKIPPED_SCRIPT,
            f"ZDoom will not read this {name}, which defines {listed(slots)}",
            lumps[name].where,
            why=f"it skips {name} in a file that also has a {rival}, as {lumps[rival].origin} is",
            fix=f"copy what it says into a {rival}, or `exclude` the {rival}",
        )
