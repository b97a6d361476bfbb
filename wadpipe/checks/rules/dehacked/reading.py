"""Lines of a patch that the target's engines refuse, pass over or misread."""

import re
from collections.abc import Iterator

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import LineFault, lettering, quote, reported, wide_encoding
from wadpipe.checks.registry import Findings, choose, violation
from wadpipe.checks.story import story_faults
from wadpipe.engine import dehacked as known
from wadpipe.engine.complevels import COMPLEVELS
from wadpipe.engine.dehacked import DIALECTS
from wadpipe.formats.scripts.dehacked import SIGNATURES, Field, Section
from wadpipe.model import rules
from wadpipe.model.wording import count, listed, suggestion

Faults = Iterator[LineFault]
_LOST = "the engine passes over it"
_LATEST = DIALECTS["mbf21"]
_UNSHOWN = ("OB_", "STARTUP")  # strings that no player of dsda-doom or Woof would miss
_STORY_LETTERS = 140  # no message or question of the game is as long
_PATCHED_IN_PLACE = ("duration", "codep frame", "next frame", "unknown 1", "unknown 2")


def faults(mod: CheckedMod, at: int, sections: list[Section]) -> Findings:
    data = mod.entries[at].data
    reader = _Reader(mod, data)
    # A built WAD still plays without -dehlump, and in any port.
    yield from reported(mod, at, reader.beginning(mild=mod.built))
    if wide_encoding(data):
        return
    yield from reported(mod, at, (x for each in sections for x in reader.section(each)))
    if extras := reader.extras:
        yield violation(
            rules.PORT_DEHACKED,
            "the patch uses extensions: "
            + listed((f"{name} on line {line}" for name, line in extras.items()), 4),
            mod.where(at),
            why=f"{'vanilla' if reader.dialect.is_exe else 'Crispy'} Doom has no such thing, so "
            "those parts do nothing",
            fix=("leave them out", choose(lambda x: DIALECTS[x.dehacked_dialect].grows)),
            mild=True,
        )


def _ignored(line: int, what: str, fix: str, why: str = _LOST) -> LineFault:
    return LineFault(rules.IGNORED_DEHACKED, line, what, why, fix)


class _Reader:
    def __init__(self, mod: CheckedMod, data: bytes) -> None:
        self.mod, self.dialect, self.data = mod, mod.dialect, data
        self.lines = data.split(b"\n")
        self.extras: dict[str, int] = {}  # what only later engines have, with its first line

    def allows(self, feature: str, line: int) -> bool:
        """Chocolate Doom lifts a limit from the comment that asks for it onwards."""
        if not self.dialect.is_exe:
            return True
        asked = re.search(rb"(?m)^[ \t]*#.*\*allow-%s\*" % feature.encode(), self.data)
        return asked is not None and self.data.count(b"\n", 0, asked.start()) < line

    def beginning(self, *, mild: bool) -> Faults:
        first = self.lines[0].removesuffix(b"\r").replace(b"\0", b"").decode("latin-1")
        fix = "save it as plain ASCII, or as UTF-8 without a byte order mark"
        if wide_encoding(self.data):
            what = "is in UTF-16"
        elif re.search(rb"\r[^\r\n]", self.lines[0]):
            what, fix = "never ends, as the lines have old Mac endings", "save it with CR LF or LF"
        elif first.startswith("\xef\xbb\xbf"):
            what = "starts with a byte order mark"
        else:
            what, fix = "is not DeHackEd's signature", f"begin the patch with '{SIGNATURES[0]}'"
        if self.dialect.is_exe and first not in SIGNATURES:
            why = "Chocolate Doom quits as it loads the patch"
            port = choose(lambda x: not DIALECTS[x.dehacked_dialect].is_exe)
            yield LineFault(rules.PORT_DEHACKED, 1, what, why, (fix, port), mild)
        elif wide_encoding(self.data) or re.search(rb"\r[^\r\n]", self.lines[0]):
            yield _ignored(1, what, fix, "most engines find nothing in the patch")
        elif re.match(r"(?i)\xef\xbb\xbf(?!patch|doom|#|\s*$)", first):
            yield _ignored(1, what, fix, "the engine passes over that line, and those under it")

    def section(self, section: Section) -> Faults:
        if not section.kind:
            yield from self._preamble(section)
            return
        yield from self._heading(section)
        if section.kind == "text":
            yield from self._text(section)
        elif section.is_bex and section.kind in self.dialect.sections:
            for field in section.fields:
                yield from self._bex_field(section.kind, field)
        elif names := self.dialect.fields(section.kind):
            for field in section.fields:
                yield from self._field(section, field, names)

    def _preamble(self, section: Section) -> Faults:
        for field in section.fields:
            key = field.key.lower()
            if key and key not in ("doom version", "patch format") and key.isascii():
                fix = "put it under a heading, such as `Thing 1`"
                yield _ignored(field.line, f"sets {quote(field.key)} under no heading", fix)

    def _heading(self, section: Section) -> Faults:
        dialect, kind, number, line = self.dialect, section.kind, section.number, section.line
        heading = quote(section.heading)
        if section.is_joined and not dialect.is_free:
            why = "the engine misses that heading, and gives its fields to the block before"
            fix = "put a blank line before it"
            yield _ignored(line, f"starts {heading} inside another block", fix, why)
        elif dialect.is_boom and self.lines[line - 1][:1] in b" \t":
            why = "dsda-doom and Woof pass over the whole block"
            yield _ignored(line, f"has a space before {heading}", "remove the space", why)
        table = "frame" if kind == "pointer" else kind
        if kind == "include":
            yield _ignored(line, "includes a file, which a lump cannot", "paste its text here")
        elif section.is_bex and kind not in _LATEST.sections:
            fix = suggestion(kind, [name.upper() for name in sorted(_LATEST.sections)])
            yield _ignored(line, f"starts the unknown section {heading}", fix)
        elif kind == "[strings]" and not self.allows("extended-strings", line):
            why = "Chocolate Doom reads that section only when a comment asks it to"
            fix = "put the line `# *allow-extended-strings*` above it"
            yield LineFault(rules.PORT_DEHACKED, line, "starts [STRINGS]", why, fix, mild=True)
        elif section.is_bex and kind not in dialect.sections and kind != "[pars]":
            self.extras.setdefault(kind.upper(), line)  # nothing breaks without par times
        elif table in dialect.counts and table != "sprite":  # no port reads a Sprite block
            can_grow = _LATEST.grows_table(table)
            first, end = int(table == "thing"), dialect.counts[table]
            if number is None:
                yield _ignored(line, f"has no {table} number in {heading}", "add the number")
            elif dialect.is_sparse and number not in (-1, first - 1):
                return
            elif number < first or (number >= end and not can_grow):
                why = "the engine passes over the block, or writes it to other memory"
                fix = f"use a number from {first} to {end - 1}"
                yield _ignored(line, f"starts {heading}, and there is no such {table}", fix, why)
            elif number >= end and not dialect.grows:
                self.extras.setdefault(f"{table.title()} {number}", line)

    def _text(self, section: Section) -> Faults:
        line, recount = section.line, "count the letters of both texts again, with line breaks"
        if section.number is None:
            yield _ignored(line, f"has no two lengths in {quote(section.heading)}", recount)
            return
        text, *rest = section.fields
        old, new = text.key, text.value
        if len(new) > (room := known.text_room(len(old))) and not self.allows("long-strings", line):
            yield LineFault(
                rules.LONG_TEXT,
                line,
                f"replaces {quote(old)} with {len(new)} letters, and there is room for {room}",
                "Chocolate Doom quits as it loads the patch, and DeHackEd refuses it",
                ("shorten it", "put the line `# *allow-long-strings*` above it for Chocolate Doom"),
            )
        elif self.dialect.is_boom and not known.fits_ports(old, new):
            what = f"replaces {quote(old)} with {len(new):,} letters"
            why = "dsda-doom has room for about 1,000, and crashes at start-up"
            yield LineFault(
                rules.LONG_TEXT, line, what, why, "set the text under [STRINGS] instead"
            )
        why = "the engine cuts the texts at the wrong place, so they do not match or are garbled"
        if section.is_cut:
            yield _ignored(line, "gives lengths that run past the end", recount, why)
        elif rest and rest[0].line == line + 1 + (old + new).count("\n"):
            what = f"gives lengths that leave {quote(rest[0].value)} over"
            yield _ignored(line, what, recount, why)
        elif not self.dialect.is_free:
            yield from lettering(rules.IGNORED_DEHACKED, line, new)
            if len(old) >= _STORY_LETTERS:
                yield from story_faults(self.mod, line, new, can_kill=self.dialect.is_exe)

    def _assignment(self, field: Field) -> Faults:
        if not field.key:
            yield _ignored(field.line, f"has {quote(field.value)}", "write `name = value`, or a #")
        elif field.is_tight and self.dialect.is_boom and not field.key.startswith(_UNSHOWN):
            why = "dsda-doom and Woof lose the name's last letter, and pass over the line"
            yield _ignored(field.line, f"has no space after {quote(field.key)}", "add one", why)

    def _field(self, section: Section, field: Field, names: frozenset[str]) -> Faults:
        kind, key, line, dialect = section.kind, field.key.lower(), field.line, self.dialect
        if field.is_detached and not dialect.is_free:
            if key:  # other words between blocks are as good as comments
                what = f"sets {quote(field.key)} after a blank line"
                why = "a blank line ends the block, so the engine passes over the rest"
                yield _ignored(line, what, "remove the blank line, or correct the heading", why)
            return
        if not key or field.is_tight:
            yield from self._assignment(field)
        if not key:
            return
        if key not in names:
            if key in _LATEST.fields(kind):
                self.extras.setdefault(field.key, line)
            elif key in DIALECTS["id24"].fields(kind) and not dialect.is_free:
                what = f"sets {quote(field.key)}, which is ID24's"
                why = "only an engine that plays by ID24's rules reads it"
                yield _ignored(line, what, "remove it, or set `complevel: id24`", why)
            elif not dialect.is_free:  # ZDoom has many more
                what = f"sets {quote(field.key)}, which is not a field of {kind.title()}"
                yield _ignored(line, what, suggestion(key, sorted(names)))
        elif kind == "cheat":
            yield from self._cheat(field)
        elif not field.value.isdecimal() and key not in known.WORDY_FIELDS:
            yield from self._number(kind, field)
        is_last = (kind, section.number) == ("frame", dialect.counts["frame"] - 1)
        if dialect.is_exe and is_last and key not in _PATCHED_IN_PLACE:
            why = "DeHackEd writes that frame over the weapons, and Chocolate Doom quits"
            what = f"sets {quote(field.key)} of the last frame"
            yield LineFault(rules.BAD_DEHACKED, line, what, why, "use another frame")

    def _cheat(self, field: Field) -> Faults:
        letters, room = len(field.value.partition("\xff")[0]), known.CHEATS[field.key.lower()]
        is_unused = self.mod.game.episodic and field.key.lower() == "no clipping 2"
        if letters > room and not is_unused and not self.allows("long-cheats", field.line):
            what = f"has a cheat of {count(letters, 'letter')}, and there is room for {room}"
            why = "vanilla Doom keeps only its start"
            yield LineFault(rules.LONG_TEXT, field.line, what, why, "shorten it", mild=True)

    def _number(self, kind: str, field: Field) -> Faults:
        dialect, value = self.dialect, field.value
        flags = known.FLAGS.get((kind, field.key.lower()), "").split()
        what = f"gives {field.key} {quote(value)}"
        if field.number is not None:
            if re.match(r"[-+]?0[xX]0*[1-9a-fA-F]", value) and not dialect.grows:
                why = "the engine reads only decimal numbers, and takes it for 0"
                yield _ignored(field.line, what, f"write {field.number}", why)
            elif re.match(r"[-+]?\d+[.,' \xa0]\d", value) and not dialect.is_free:
                why = "the engine reads only the digits at its start"
                yield _ignored(field.line, what, "write a whole number, in digits only", why)
        elif not flags:
            yield _ignored(field.line, what, "write a number", "the engine takes it for 0")
        elif dialect.is_exe:
            why = "vanilla Doom knows no names for flags, so the thing loses all of its own"
            yield LineFault(rules.PORT_DEHACKED, field.line, what, why, "write a number", mild=True)
        elif not dialect.is_free:
            for word in re.findall(r"[^,+|\s]+", value):
                if word.lower() not in flags:
                    fix = suggestion(word, map(str.upper, flags))
                    yield _ignored(field.line, f"has the unknown flag {quote(word)}", fix)

    def _bex_field(self, kind: str, field: Field) -> Faults:
        key, value, line, dialect = field.key, field.value, field.line, self.dialect
        if kind == "[pars]":
            if not re.fullmatch(r"\d+( \d+)?", key):
                fix = "write `par 7 90` for MAP07, or `par 1 7 90` for E1M7"
                yield _ignored(line, "is not a par time", fix)
            return
        if not key or field.is_tight:
            yield from self._assignment(field)
        if not key or dialect.is_free:
            return
        if kind == "[codeptr]":
            action = value.lower().partition(" ")[0]
            if not re.fullmatch(
                r"(?i)frame\s+-?\d+" if dialect.is_sparse else r"(?i)frame\s+\d+", key
            ):
                yield _ignored(line, f"sets {quote(key)}", "write it like `FRAME 12 = Chase`")
            elif not _LATEST.has_action(action):
                fix = suggestion(action, [*known.MBF_ACTIONS.split(), *known.MBF21_ACTIONS])
                yield _ignored(line, f"has the unknown action {quote(value)}", fix)
            elif not dialect.has_action(action):
                self.extras.setdefault(value, line)
            else:
                yield from self._later_action(field, known.complevel_of(action))
        elif kind == "[strings]":
            yield from self._string(field)
        elif kind == "[sprites]" and len(value) != 4:
            what = f"names the sprite {quote(value)}"
            yield _ignored(line, what, "use 4 letters", "the engine cuts or passes over the name")
        elif kind in ("[sounds]", "[music]") and len(value) > 6:
            fix = "use 6 letters at most, without the DS or D_"
            yield _ignored(line, f"has the name {quote(value)}", fix, "the engine cuts it short")

    def _later_action(self, field: Field, least: str) -> Faults:
        asked = self.mod.complevel
        if asked and COMPLEVELS[least] > COMPLEVELS[asked]:
            what = f"has the action {quote(field.value)} of {least}, but COMPLVL says {asked}"
            why = "the ports play by the older rules, under which it does nothing"
            yield LineFault(rules.LOW_COMPLVL, field.line, what, why, f"set `complevel: {least}`")

    def _string(self, field: Field) -> Faults:
        if not known.is_string(field.key):
            fix = "correct the name, or end the line before it with a \\ if this goes on from there"
            yield _ignored(field.line, f"sets the unknown string {quote(field.key)}", fix)
        longest = max(map(len, f"{field.key} = {field.value}".split("\n")))
        if self.dialect.is_boom and longest > known.PORT_LINE_BYTES:
            why = f"dsda-doom and Woof cut a line after {known.PORT_LINE_BYTES:,}"
            fix = "split it into lines that end with a \\"
            yield LineFault(
                rules.LONG_TEXT, field.line, f"has {longest:,} letters", why, fix, mild=True
            )
        yield from lettering(rules.IGNORED_DEHACKED, field.line, field.value)
        if re.fullmatch(r"(?i)[ECPT]\dTEXT", field.key):
            can_kill = self.dialect.is_exe and self.allows("extended-strings", field.line)
            yield from story_faults(self.mod, field.line, field.string, can_kill=can_kill)
