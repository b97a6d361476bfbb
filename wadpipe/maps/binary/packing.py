"""The one model as Doom- or Hexen-format records, with a tally of all that does not fit.

Doom's and Hexen's specials are not translated into each other. Lines share equal sidedefs only when
the map would otherwise have too many, and never where a line has a special or a tag.
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wadpipe.engine.specials import UNTRIGGERED_SPECIALS
from wadpipe.formats.maps.records import NO_SIDE, Records, layout_of
from wadpipe.formats.maps.udmf import Fields
from wadpipe.formats.names import NAME_LENGTH
from wadpipe.maps.binary.flags import ACTIVATION_SHIFT, SPARE_BITS, Dialect, FlagBits
from wadpipe.maps.binary.lineids import lower_id
from wadpipe.maps.binary.unpacking import columns
from wadpipe.maps.model import ARGS, DEFAULTS, Map, Table
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Remedy, error
from wadpipe.model.wording import some

_MOST_LISTED = 60


class Losses:
    def __init__(self) -> None:
        self._records: dict[tuple[str, str], list[int]] = {}

    def add(self, what: str, kind: str = "", indices: Iterable[int] = ()) -> None:
        """Note a loss in some records of one kind or, with no kind, in the map as a whole."""
        if (found := list(indices)) or not kind:
            self._records.setdefault((what, kind), []).extend(found)

    def report(self, binary: str) -> list[Diagnostic]:
        entries = [
            f"{what} ({kind} {some(map(str, found), shown=1)})" if kind else what
            for (what, kind), found in self._records.items()
        ]
        if not entries:
            return []
        if len(entries) > _MOST_LISTED:
            entries[_MOST_LISTED:] = [f"and {len(entries) - _MOST_LISTED:,} other things"]
        what = f"the {binary} format cannot hold {'; '.join(entries)}"
        why = (
            "numbers are rounded, names cut and the rest left out, so the map will look "
            "or play differently"
        )
        keep = "take these out of the map or leave its format as it is"
        fix = (keep, Remedy("allow lossy-map", "allow", rules.LOSSY_MAP.name))
        return [error(rules.LOSSY_MAP, what, why=why, fix=fix)]


def pack_map(level: Map, dialect: Dialect, losses: Losses) -> dict[str, bytes]:
    """The five lumps that an editor saves. The map's indices must be sound, and fit 16 bits."""
    for name in level.fields:
        if name != "namespace":
            losses.add(f"the global field {name}")
    for kind in dict.fromkeys(kind for kind, _ in level.others):
        losses.add(f"{kind} blocks")
    packer = _Packer(level, dialect, losses)
    things = packer.translated(level.things) if dialect.activations else level.things
    arrays = {
        "THINGS": packer.pack(things, "THINGS", dialect.things),
        "LINEDEFS": packer.linedefs(),
        "SIDEDEFS": packer.pack(level.sidedefs, "SIDEDEFS"),
        "VERTEXES": packer.pack(level.vertices, "VERTEXES"),
        "SECTORS": packer.pack(packer.translated(level.sectors), "SECTORS"),
    }
    return {name: array.tobytes() for name, array in arrays.items()}


class _Packer:
    def __init__(self, level: Map, dialect: Dialect, losses: Losses) -> None:
        self._level, self._dialect, self._losses = level, dialect, losses
        self._hexen = bool(dialect.activations)
        # The two formats number their specials and their flag bits differently.
        self._foreign = level.specials != ("hexen" if self._hexen else "doom")

    def linedefs(self) -> Records:
        table = self.translated(self._level.linedefs)
        tags = self._take_tags(table) if self._level.specials == "doom" else []
        if self._hexen:
            for line, tag in zip(table.rows, tags, strict=False):
                line["id"] = tag or -1
            for line in table.rows:
                lower_id(line, self._dialect)
            triggers = [self._take_trigger(*each) for each in enumerate(table.rows)]
        elif self._foreign:
            tags = [max(int(line.pop("id", 0)), 0) for line in table.rows]
        sides = ("sidefront", "sideback")
        array = self.pack(table, "LINEDEFS", self._dialect.lines, sides)
        array["front"], array["back"] = (np.array(table.ints(s), int) & NO_SIDE for s in sides)
        if self._hexen:
            array["flags"] |= np.array(triggers, np.uint16) << ACTIVATION_SHIFT
        else:
            array["tag"] = self._whole(table, "id", tags, array["tag"].dtype)
        return array

    def translated(self, table: Table) -> Table:
        """A copy that may be changed, without the specials that would mean something else."""
        table = Table(table.kind, [dict(row) for row in table.rows])
        if self._foreign:
            specials = table.ints("special")
            numbers = ", ".join(map(str, sorted(set(specials) - {0})[:100]))
            found = [index for index, special in enumerate(specials) if special]
            owner = self._level.fields.get("namespace", "Doom")
            self._losses.add(f"the {owner} specials {numbers}", table.kind, found)
            for index in found:
                for field in ("special", *ARGS):
                    table.rows[index].pop(field, None)
        return table

    def _take_tags(self, lines: Table) -> list[int]:
        tags = []
        for index, line in enumerate(lines.rows):
            number, target = int(line.pop("id", 0)), int(line.pop("arg0", 0))
            number = 0 if number == -1 else number
            if number and target and number != target:
                self._losses.add("an id that differs from arg0", "linedef", [index])
            tags.append(target or number)
        return tags

    def _take_trigger(self, index: int, line: Fields) -> int:
        choices = self._dialect.activations
        for value in sorted(range(len(choices)), key=lambda each: -len(choices[each])):
            if all(line.get(field) is True for field in choices[value]):
                for field in choices[value]:
                    del line[field]
                return value
        special = line.get("special")
        if special and special not in UNTRIGGERED_SPECIALS and SPARE_BITS not in line:
            self._losses.add("a special that nothing triggers", "linedef", [index])
        return 0

    def pack(
        self, table: Table, lump: str, flags: FlagBits | None = None, handled: Collection[str] = ()
    ) -> Records:
        array = np.zeros(len(table), layout_of(lump, "hexen" if self._hexen else "doom"))
        found = columns(array, table.kind)
        for name, column in found.items():
            if column.dtype.kind == "S":
                column[:] = self._names(table, name)
            else:
                column[:] = self._whole(table, name, table.numbers(name), column.dtype)
        held = {*found, *handled}
        if flags:
            switches = [*flags.when_set, *flags.when_clear]
            array["flags"] = self._flag_bits(table, flags, switches)
            held |= {*switches} if self._foreign else {*switches, SPARE_BITS}
        self._report_others(table, held)
        return array

    def _whole(self, table: Table, name: str, values: ArrayLike, dtype: np.dtype[Any]) -> Records:
        exact = np.asarray(values, float)
        whole = np.floor(exact + 0.5)
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        if dtype == np.uint16:
            low = -0x8000  # tools disagree on whether tags are signed, and the bits are the same
        for what, lost in (
            (f"fractions in {name}", whole != exact),
            (f"{name} outside {low} to {high}", (whole < low) | (whole > high)),
        ):
            self._losses.add(what, table.kind, np.flatnonzero(lost).tolist())
        return np.array(whole.clip(low, high), np.int32).astype(dtype)

    def _names(self, table: Table, name: str) -> list[bytes]:
        strings = table.strings(name)
        for index, string in enumerate(strings):
            if len(string) > NAME_LENGTH:
                self._losses.add(f"the long name {string[:60]!r}", table.kind, [index])
        return [string.encode("latin-1")[:NAME_LENGTH] for string in strings]

    def _flag_bits(self, table: Table, flags: FlagBits, switches: list[str]) -> list[int]:
        known: dict[tuple[object, ...], tuple[int, list[str]]] = {}
        column = []
        for index, row in enumerate(table.rows):
            if (key := tuple(map(row.get, switches))) not in known:
                # Doom has one bit for two skills, and Heretic none for two of the game modes.
                kept = flags.fields(bits := flags.bits(row))
                known[key] = bits, [n for n in switches if kept.get(n, False) != row.get(n, False)]
            bits, changed = known[key]
            for name in changed:
                what = f"{name} = {'true' if row.get(name) else 'false'} with these other flags"
                self._losses.add(what, table.kind, [index])
            spare = 0 if self._foreign else row.get(SPARE_BITS, 0)
            if type(spare) is not int or not 0 <= spare <= 0xFFFF:
                self._losses.add(f"the value of {SPARE_BITS}", table.kind, [index])
                spare = 0
            column.append(bits | spare)
        return column

    def _report_others(self, table: Table, held: set[str]) -> None:
        if not set(chain.from_iterable(table.rows)) - held:
            return
        defaults = DEFAULTS[table.kind]
        for index, row in enumerate(table.rows):
            for name, value in row.items():
                harmless = value is False or value == defaults.get(name)
                if name not in held and not harmless and (name, value) != ("id", 0):
                    self._losses.add(f"the field {name}", table.kind, [index])
