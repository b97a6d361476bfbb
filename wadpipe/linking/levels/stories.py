"""What is shown between the listed levels: their stories, their endings and the episodes' menu."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.exits import is_secret, next_slot
from wadpipe.engine.slots import STORIES, TOLD_BY_SECRET_EXIT, story_key
from wadpipe.formats.names import name_from_stem
from wadpipe.formats.scripts.dehacked import Field
from wadpipe.formats.scripts.dehacked_edits import Change, read_changes
from wadpipe.formats.sniff import picture_header
from wadpipe.linking.draft import Draft, Entry, Files
from wadpipe.linking.levels.exits import (
    hiders_of,
    map_list_headings,
    may_leave_secretly,
    usual_ending,
)
from wadpipe.linking.levels.titles import ONLY_ASCII, add_to_patch, in_ascii, iwad_stem, palette_of
from wadpipe.linking.opening import read_lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, note
from wadpipe.model.fresh import fresh_name
from wadpipe.model.level import Ending, Episode, Episodes, Level, Levels
from wadpipe.model.recipe import ListedLevel, Word
from wadpipe.model.resource import LOOSE, Resource, named
from wadpipe.model.wording import listed, suggestion
from wadpipe.sources.project import as_text

_LINE_WIDTH, _MOST_LINES = 304, 17  # what F_TextWrite has room for, with a margin on the right
_SPACE_WIDTH, _LETTER_WIDTH = 4, 8
_MENU_WIDTH, _MENU_ROW_HEIGHT, _MOST_EPISODES = 272, 20, 8
LAST_WORDS = ("THE END",)
_BACKDROP = "FLOOR4_8"  # every Doom has it


def can_be_told(lines: Sequence[ListedLevel], draft: Draft) -> bool:
    if draft.game.family == "doom":
        return True
    for line in lines:
        for key, word in (("story", line.story), ("end", line.end), ("episode", line.episode)):
            if word:
                what = f"`{key}` has no effect in {draft.game.title}"
                why, fix = "its engines do not read UMAPINFO", "remove it"
                draft.warning(rules.UNUSED_OPTION, what, word.origin, why=why, fix=fix)
    return False


def listed_ending(line: ListedLevel, files: Files, draft: Draft) -> Ending:
    assert line.end
    if file := files.get((line.slot, "end")):
        picture = file.resources[0]
        name = fresh_name("END", picture.data, lambda x: not draft.find(LOOSE, x))
        draft.put(named(picture, name))
        return Ending("picture", lump=name)
    name = name_from_stem(line.end.text)
    if name == "CAST":
        ending, needed = Ending("cast"), "BOSSBACK"
    elif name == "BUNNY":
        ending, needed = Ending("bunny"), "PFUB2"
    else:
        ending, needed = Ending("picture", lump=name), name
    found = draft.find(LOOSE, needed)
    if draft.iwad and not (found and found.kind == "graphics"):
        what = f"the ending `{line.end.text}` is no file, and no picture has that name"
        pictures = [x.name for x in draft.whole(LOOSE).values() if _fills_screen(x)]
        fix = suggestion(name, ["cast", "bunny", *pictures])
        if ending.kind != "picture":
            what = f"the `{ending.kind}` ending needs {needed}, which {draft.game.title} lacks"
            fix = "end with a picture, or add that ending's art and song to the sources"
        why = "the engine quits when it cannot draw the ending"
        draft.error(rules.NO_MATCH, what, line.end.origin, why=why, fix=fix)
    return ending


def _fills_screen(lump: Resource) -> bool:
    header = picture_header(lump.data) if lump.kind == "graphics" else None
    return bool(header and header.width >= 320 and header.height >= 200)


def drop_farewells(
    lines: Sequence[ListedLevel], entries: Mapping[str, Entry], levels: Levels, draft: Draft
) -> None:
    """The words with which an entry ended its own WAD are out of place where the game goes on."""
    for line in lines:
        level, entry = levels[line.slot], entries.get(line.slot, Entry())
        if entry.ended_game and level.story and not level.ends_game and not line.story:
            levels[line.slot] = level.with_facts(story=None, secret_story=None)
            what = f"{line.slot} leaves out the story that ended its own WAD"
            why, fix = "the game goes on after it here", "to show one, give the level a `story`"
            draft.diagnostics.append(note(rules.LEFT_OUT, what, line.origin, why=why, fix=fix))


def write_stories(lines: Sequence[ListedLevel], files: Files, levels: Levels, draft: Draft) -> None:
    for line in lines:
        if line.story:
            file = files.get((line.slot, "story"))
            text = (
                as_text(file.resources[0].data, file.resources[0].origin)
                if file
                else line.story.text
            )
            story = _fitted(Word(text, line.story.origin), line.slot, draft)
            levels[line.slot] = levels[line.slot].with_facts(story=story, secret_story=story)
    _pass_on_last_stories(lines, levels)
    retold = _retold_slots(draft)
    for line in lines:
        level = levels[line.slot]
        if line.slot not in retold:
            level = _without_games_story(level, line.slot, draft)
        if level.story or level.secret_story:
            level = _with_usual_setting(level, draft)
        levels[line.slot] = level
    if not draft.target.umapinfo:
        _write_dehacked(lines, levels, draft)


def _pass_on_last_stories(lines: Sequence[ListedLevel], levels: Levels) -> None:
    """The story goes with the ending, which a secret exit puts off until after the secret level."""
    hiders = hiders_of(lines, levels)
    for line in lines:
        level = levels[line.slot]
        if not level.ends_game or level.story or line.story or line.end:
            continue
        for hider in (levels[slot] for slot in hiders[line.slot]):
            if hider.ends_game and hider.story:
                level = level.with_facts(story=hider.story)
                levels[line.slot] = level.with_defaults(
                    story_song=hider.story_song, story_backdrop=hider.story_backdrop
                )
                break


def _retold_slots(draft: Draft) -> set[str]:
    """Those after which the project's own DEHACKED has a story in place of the game's."""
    keys = [
        change.field.key.upper()
        for patch in draft.own(LOOSE).values()
        if patch.name == "DEHACKED"
        for change in read_lump(patch, read_changes)
    ]
    return {slot for slot, story in STORIES.items() if any(x.startswith(story) for x in keys)}


def _without_games_story(level: Level, slot: str, draft: Draft) -> Level:
    """An ending needs a story by each exit. With none, dsda-doom tells the game's, or plays on."""
    has_secret = may_leave_secretly(draft.whole("maps")[slot], level)
    if level.ends_game:
        level = level.with_facts(story=level.story or LAST_WORDS)
        if level.secret:  # after a story, dsda-doom would end the game by that exit too
            return level.with_facts(secret_story=())
        if has_secret:
            return level.with_facts(secret_story=level.secret_story or level.story)
    elif slot in STORIES:
        level = level.with_defaults(story=(), secret_story=() if has_secret else None)
    return level


def _with_usual_setting(level: Level, draft: Draft) -> Level:
    """Each engine has another default."""
    song = "D_VICTOR" if draft.game.episodic else "D_READ_M"
    if draft.find(LOOSE, song) or not draft.iwad:
        level = level.with_defaults(story_song=song)
    if draft.find("flats", _BACKDROP) or not draft.iwad:
        level = level.with_defaults(story_backdrop=_BACKDROP)
    return level


def _fitted(story: Word, slot: str, draft: Draft) -> tuple[str, ...]:
    """The engines neither break lines nor turn pages."""
    text = re.sub(r"[\0-\t\v-\x1f\x7f]", " ", story.text).strip("\n")
    if not draft.target.any_map_name:
        plain = in_ascii(text)
        if plain.count("?") > text.count("?"):
            what = f"the story after {slot} will show ? for some letters"
            draft.warning(rules.TITLE_CHANGED, what, story.origin, why=ONLY_ASCII, fix="respell it")
        text = plain
    widths = {char: _width(char, draft) for char in {*text, " "}}
    lines: list[str] = []
    for paragraph in re.split(r"\n *\n", text.rstrip()):
        rows = [row.rstrip() for row in paragraph.split("\n")]
        if any(sum(widths[char] for char in row) > _LINE_WIDTH for row in rows):
            rows = list(_wrapped(paragraph, widths))
        lines += ["", *rows] if lines else rows
    if len(lines) > _MOST_LINES:
        what = f"the story after {slot} takes {len(lines)} lines, and is cut to {_MOST_LINES}"
        why, fix = "the screen has room for no more", "shorten it"
        draft.warning(rules.TITLE_CHANGED, what, story.origin, why=why, fix=fix)
    if not any(lines):
        return ()
    if lines[0].startswith(("-", "$")):  # to dsda-doom "no story", and to ZDoom a string's name
        lines[0] = f" {lines[0]}"
    return tuple(lines[:_MOST_LINES])


def _width(char: str, draft: Draft) -> int:
    if char == " ":
        return _SPACE_WIDTH
    letter = draft.find(LOOSE, f"STCFN{ord(char.upper()[0]):03}")
    header = picture_header(letter.data) if letter else None
    return header.width if header else _LETTER_WIDTH


def _wrapped(paragraph: str, widths: dict[str, int]) -> Iterator[str]:
    row, used = "", 0
    for word in paragraph.split():
        if row and used + sum(widths[char] for char in word) > _LINE_WIDTH:
            yield row.rstrip()
            row, used = "", 0
        for char in word:
            if used + widths[char] > _LINE_WIDTH:
                yield row
                row, used = "", 0
            row, used = row + char, used + widths[char]
        row, used = f"{row} ", used + _SPACE_WIDTH
    yield row.rstrip()


def _write_dehacked(lines: Sequence[ListedLevel], levels: Levels, draft: Draft) -> None:
    """A patch can change the words of the game's stories, but not where they come."""
    added, lost = [], []
    for line in lines:
        slot, story = line.slot, levels[line.slot].story
        if line.story and story and slot in STORIES and draft.target.extended_dehacked:
            value = r"\n".join(row.replace("\\", "/") for row in story)
            added.append(Change("[strings]", None, Field(story_key(slot, iwad_stem(draft)), value)))
            if slot in TOLD_BY_SECRET_EXIT:
                lost.append(f"{slot}'s story by its normal exit")
        elif line.story:
            lost.append(f"{slot}'s story")
        if line.episode:
            lost.append(f"{slot}'s episode")
        following = next_slot(draft.game, slot)
        if levels[slot].ends_game and following:
            lost.append(f"{slot}'s ending, without which it leads to {following}")
        elif line.end and levels[slot].endings != (usual_ending(slot, draft),):
            lost.append(f"{slot}'s ending")
    if lost:
        what = f"only UMAPINFO holds {listed(lost)}"
        why = f"{draft.target} goes by the slots, so only the later ports read that"
        fix = "set `target: boom` if every player must see it"
        draft.diagnostics.append(note(rules.PORT_ONLY, what, lines[0].origin, why=why, fix=fix))
    if added:
        add_to_patch(added, Origin(lines[0].origin.file), draft)


def with_start_named(
    lines: Sequence[ListedLevel], levels: Levels, draft: Draft
) -> list[ListedLevel]:
    """A list that is the whole game gets an episode, if New Game would not find its first level."""
    first = _first_level(lines)
    is_whole = all(x.is_item for x in lines) and draft.own("maps").keys() <= {x.slot for x in lines}
    has_menu = any(x.episode for x in lines) or any(x.episodes for x in levels.values())
    is_found = first.slot == "MAP01" or _starts_episode(first.slot)
    if is_found or has_menu or not is_whole or draft.game.family != "doom":
        return list(lines)
    if "episode" in map_list_headings(draft):
        return list(lines)
    return [structs.replace(x, episode=Word("", x.origin)) if x is first else x for x in lines]


def _first_level(lines: Sequence[ListedLevel]) -> ListedLevel:
    return next((line for line in lines if not is_secret(line.slot)), lines[0])


def _starts_episode(slot: str) -> bool:
    return bool(re.fullmatch(r"E\d+M1", slot))


def write_episodes(lines: Sequence[ListedLevel], levels: Levels, draft: Draft) -> None:
    """`lines` are in the order of play. Their episodes take the place of the game's."""
    if not any(line.episode for line in lines):
        return
    levels |= {line.slot: levels.pop(line.slot) for line in lines}  # which is the menu's order
    names = {line.slot: line.episode for line in lines if line.episode}
    for line in lines:
        is_start = line is _first_level(lines) or _starts_episode(line.slot)
        if is_start and not levels[line.slot].episodes:
            names.setdefault(line.slot, Word("", line.origin))
    starts = [slot for slot, level in levels.items() if slot in names or level.episodes]
    for number, slot in enumerate(starts, 1):
        episodes = levels[slot].episodes or Episodes(())
        added = (_episode(names[slot], number, draft),) if slot in names else episodes.added
        levels[slot] = levels[slot].with_facts(episodes=Episodes(added, clears=number == 1))
    if len(starts) > _MOST_EPISODES:
        what = f"there are {len(starts)} episodes, and the menu holds {_MOST_EPISODES}"
        where, why = levels[starts[_MOST_EPISODES]].origin, "players could not choose the others"
        draft.error(rules.BAD_RECIPE, what, where, why=why, fix="join some episodes")


def _episode(word: Word, number: int, draft: Draft) -> Episode:
    from wadpipe.convert.image.titles import draw_title

    text, picture = word.text or f"Episode {number}", f"M_EPI{number}"
    if picture not in draft.own(LOOSE):
        drawn = draw_title(text, "", palette_of(draft), _MENU_WIDTH - 2)  # less its outline
        draft.put(Resource("graphics", picture, drawn.lump, word.origin, converted=True))
        header = picture_header(drawn.lump)
        is_too_big = header and (header.width > _MENU_WIDTH or header.height > _MENU_ROW_HEIGHT)
        if drawn.lacking or drawn.is_cut or is_too_big:
            what = f"the menu cannot show the episode `{text}` as written"
            why = f"it has room for {_MENU_WIDTH} pixels of Latin letters"
            fix = "shorten or respell it", f"draw the picture yourself, as graphics/{picture}.png"
            draft.warning(rules.TITLE_CHANGED, what, word.origin, why=why, fix=fix)
    name = text if draft.target.any_map_name else in_ascii(text)
    key = next((char for char in in_ascii(text).lower() if char.isalnum()), "e")
    return Episode(picture, (name, key))
