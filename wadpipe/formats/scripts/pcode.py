"""What the code of compiled ACS does with its strings (ZDoom's DLevelScript::RunScript).

A string is only a number there, so its meaning shows in the instruction that takes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from wadpipe.formats.errors import FormatError

# What an instruction takes, a letter for each value:
NAME = "n"  # of a flat, wall, song, picture or map
TEXT = "t"  # any other string: a message, class, sound, script, cvar...
_COMPARED = "c"  # a string that is compared with another
_PROPERTY = "p"  # an actor's property, whose value is next
_SPECIAL = "s"  # a line special, whose arguments are next
_SPECIAL_LAST = "S"  # a line special, after its arguments
# "." is a number. An instruction's operands count as the last values that it takes.

# Opcodes by "operands:takes:gives". W is a word and B a byte. In compact code b is a byte and
# h two, and elsewhere both are words. Any other opcode has no operand, and takes no string.
_INSTRUCTIONS = {
    # Constants, and what leaves the stack alone: TagString, BeginPrint
    "W::": "3",
    "B::": "167",
    "BB::": "176",
    "BBB::": "177",
    "BBBB::": "178",
    "BBBBB::": "179",
    "::": "0 85 225",
    # Variables and arrays
    "b:.:.": "28-30 182 359",
    "b:.:": "46-51 188 189",
    "b:..:.": "207 226 235 365",
    "b:..:": "25-27 31-45 181 183-187 214 215 233 234 242 243 291-294 298-301 305-308 312-315 "
    "319-322 371 372",
    "b:...:": "208-213 227-232 236-241 295-297 302-304 309-311 316-318 323-325 364 366-370 373-377",
    # Arithmetic, and functions of numbers
    "::.": "80 90-93 105-130 135 247 248 250 251 258 264 352",
    ":.:.": "75 78 196-198 220 221 259 260 265 267 268 281 282 290 330 331 340 344 348",
    ":..:.": "14-24 57 59 70-74 76 77 136 137 222 246 326 346 347",
    ":...:.": "261 262 342",
    ":.....:.": "283",
    "WW:..:.": "58 60",
    "BB:..:.": "174",
    ":.:": "54 88 89 157 206 349 350",
    "W:.:": "52 56 62 64 82 139 141 164",
    "B:.:": "173",
    # Conditions and calls
    "W:..:": "53 79",
    "WW:..:": "84",
    "b::": "203 204",
    "bh::": "351",
    # Line specials
    "b:.S:": "4",
    "b:..S:": "5",
    "b:...S:": "6",
    "b:....S:": "7",
    "b:.....S:": "8",
    "b:.....S:.": "263",
    "W:.....S:": "381",
    "W:.....S:.": "382",
    "bW:s.:": "9",
    "bWW:s..:": "10",
    "bWWW:s...:": "11",
    "bWWWW:s....:": "12",
    "bWWWWW:s.....:": "13",
    "BB:s.:": "168",
    "BBB:s..:": "169",
    "BBBB:s...:": "170",
    "BBBBB:s....:": "171",
    "BBBBBB:s.....:": "172",
    ":.s.....:": "99 180",  # SetLineSpecial, SetThingSpecial
    ":..s.....:": "194 195",  # SetFloorTrigger, SetCeilingTrigger
    # Names
    ":.n:": "65 67",  # ChangeFloor, ChangeCeiling
    "WW:.n:": "66 68",
    ":...n:": "97",  # SetLineTexture
    ":n.:": "132",  # Music_Change
    ":n..:": "153 155",  # SetMusic, LocalSetMusic
    "WWW:n..:": "154 156",
    ":n:": "165",  # SetFont
    "W:n:": "166",
    ":nn:": "266",  # ChangeSky
    ":.n.:": "269",  # SetCameraToTexture
    ":n...:": "327",  # ChangeLevel
    ":nn.:": "329",  # ReplaceTextures
    ":.n:.": "338 339",  # CheckActorCeilingTexture, CheckActorFloorTexture
    # Messages, classes, sounds and the like
    ":t:": "87 96 158 333 341 361",
    ":t:.": "147 193 223 224 253 255 271 336",
    ":t.:": "94 95 102 103 143 145 272",
    ":t.:.": "288",
    ":t..:": "134",
    ":t..:.": "289 343",
    ":t...:.": "151",
    ":t.....:.": "149",
    ":.t:": "249",
    ":.t:.": "287 337",
    ":.t.:": "100 285 286",
    ":.t.:.": "334",
    ":.t.....:": "280",
    ":..t:.": "335",
    ":..tt.:": "328",
    ":.tt..tt:.": "345",
    ":....t.:.": "356-358 380",
    "W:t:.": "148",
    "WW:t.:": "144 146",
    "WWW:t..:": "133",
    "WWWW:t...:.": "152",
    "WWWWWW:t.....:.": "150",
    ":.p.:": "245",
}
# The functions behind CALLFUNC, by what they take up to their last string.
_FUNCTIONS = {
    "": "9-14 16-18 23 33-35 38 46-52 62 68-71 76 77 79-81 83-85 87-90 96 97 100-105 107 113 114 "
    "116-120 122-124 127 128 130 131 133 134 136-144 148-150 204 205 207-209 212-216 300-302 400 "
    "401 800-811 19620 19621",
    "n": "73",  # CheckFont
    "cc": "63 64",  # StrCmp, StrICmp
    ".p.": "22",  # CheckActorProperty
    "t": "15 19-21 36 37 39-45 53 56 65-67 115 125 126 132 145 200 206 211",
    "tt": "57 98 108 109 111 112 121 147",
    "ttt": "110",
    ".t": "1-6 24 25 27-32 54 55 58 61 72 74 75 78 82 93 99 106 129 135 146 202 203",
    ".tt": "59 86",
    "..t": "7 8 94 95",
    "....tt": "60",
    ".....t": "26 201",
    "......t": "92",
    ".......t": "91",
}
_LAST_OPCODE = 384
_TWO_BYTE_OPCODES = 240  # and up, in compact code
_PUSH_BYTES, _SORTED_CASES, _CALL_FUNCTION, _RETURN = 175, 256, 351, 206
_CALL, _CALL_AND_DISCARD = 203, 204
_JUMPS = (52, 53, 79, 84)
_ENDS = (1, 52, 69, 205, 206, 363)  # nothing runs on from these
_SCOPES = ("local", "map", "world", "global", "local array", "map", "world array", "global array")
_LOADS = dict(zip((28, 29, 30, 182, 365, 207, 226, 235), _SCOPES, strict=True))
_STORES = dict(zip((25, 26, 27, 181, 364, 208, 227, 236), _SCOPES, strict=True))
_TEXT_PROPERTIES = (5, 6, 7, 8, 9, 20, 21, 46, 47)
_TELEPORT_NEW_MAP = 74
_NAMED_SPECIALS = range(2**32 - 45, 2**32 - 38)  # ACS_NamedExecute and its kin, from -39 down
_GET_FLOOR_TEXTURE, _SCRIPT_CALL = 204, 210


class Constant(NamedTuple):
    number: int
    at: int = 0
    size: int = 0


class Function(NamedTuple):
    address: int  # 0 if it is imported
    parameters: int


class Code(NamedTuple):
    data: bytes
    is_compact: bool
    entries: Sequence[int]
    functions: Sequence[Function] = ()
    initial: Sequence[tuple[int, int]] = ()  # a map's variable or array, and a value in it
    is_library: bool = False


class Uses(NamedTuple):
    """Strings by number, under NAME and TEXT."""

    direct: dict[str, set[int]]
    passed: dict[str, set[int]]  # seen to arrive through variables and parameters
    unknown: set[str]  # the kinds that are somewhere taken from what is no constant
    exits: list[Constant]  # the maps that Teleport_NewMap leads to


class _Variable(NamedTuple):
    scope: str
    number: int
    routine: int = 0  # the address of the script or function, if it is local


_Value = Constant | _Variable | None


class _Instruction(NamedTuple):
    at: int
    opcode: int
    operands: list[Constant]
    routine: int


def string_uses(code: Code) -> Uses:
    """Raises FormatError for code that cannot be decoded."""
    instructions, labels = _decode(code)
    machine = _Machine(code)
    for instruction in instructions:
        if instruction.at in labels:  # another way here may bring other values
            machine.stack.clear()
        machine.step(instruction)
    return machine.uses()


def _by_number(table: dict[str, str]) -> Iterator[tuple[int, str]]:
    for signature, numbers in table.items():
        for span in numbers.split():
            first, _, last = span.partition("-")
            yield from ((x, signature) for x in range(int(first), int(last or first) + 1))


@cache
def _signatures() -> dict[int, list[str]]:
    return {opcode: signature.split(":") for opcode, signature in _by_number(_INSTRUCTIONS)}


@cache
def _functions() -> dict[int, str]:
    return dict(_by_number(_FUNCTIONS))


def _decode(code: Code) -> tuple[list[_Instruction], set[int]]:
    """Each instruction that can be reached, run by run, and the addresses where runs meet."""
    instructions, seen, room = [], set(), len(code.data)
    starts = [(at, at) for at in (*code.entries, *(x.address for x in code.functions if x.address))]
    labels = set()
    while starts:
        at, routine = starts.pop()
        labels.add(at)
        while at not in seen:
            seen.add(at)
            opcode, operands, end = _instruction_at(code, at)
            room -= end - at
            if room < 0:
                raise FormatError("the instructions overlap")
            instructions.append(_Instruction(at, opcode, operands, routine))
            if opcode in _JUMPS:
                starts.append((operands[-1].number, routine))
            elif opcode == _SORTED_CASES:
                starts += [(target.number, routine) for target in operands[1::2]]
            if opcode in _ENDS:
                break
            at = end
        else:
            labels.add(at)
    return instructions, labels


def _instruction_at(code: Code, at: int) -> tuple[int, list[Constant], int]:
    """Its opcode, its operands and its end."""
    data, sizes = code.data, {"B": 1, "W": 4, "b": 4, "h": 4}
    if code.is_compact:
        sizes.update(b=1, h=2)
    opcode = _number_at(data, at, sizes["b"])
    at += sizes["b"]
    if code.is_compact and opcode >= _TWO_BYTE_OPCODES:
        opcode = _TWO_BYTE_OPCODES + (opcode - _TWO_BYTE_OPCODES << 8) + _number_at(data, at, 1)
        at += 1
    if opcode > _LAST_OPCODE:
        raise FormatError(f"{opcode} is no instruction")
    layout: Iterable[str] = _signatures().get(opcode, [""])[0]
    if opcode == _PUSH_BYTES:
        layout = "B" * _number_at(data, at, 1)
        at += 1
    elif opcode == _SORTED_CASES:
        at += -at % 4
        layout = ("W" for _ in range(2 * _number_at(data, at, 4)))
        at += 4
    operands = []
    for letter in layout:
        operands.append(Constant(_number_at(data, at, sizes[letter]), at, sizes[letter]))
        at += sizes[letter]
    return opcode, operands, at


def _number_at(data: bytes, at: int, size: int) -> int:
    if at + size > len(data):
        raise FormatError("the code is cut short")
    return int.from_bytes(data[at : at + size], "little")


class _Machine:
    """Runs straight-line code on what is known of each value. Beneath the stack, nothing is."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.stack: list[_Value] = []
        self.taken: defaultdict[str, list[_Value]] = defaultdict(list)
        self.stored: defaultdict[_Variable, list[_Value]] = defaultdict(list)
        self.exits: list[Constant] = []
        self.reads_floors = False
        for variable, number in code.initial:
            self.stored[_Variable("map", variable)].append(Constant(number))

    def step(self, instruction: _Instruction) -> None:
        _, opcode, operands, routine = instruction
        if opcode == _CALL_FUNCTION:
            self._call_engine(operands[1].number, operands[0].number)
        elif opcode in (_CALL, _CALL_AND_DISCARD):
            self._call(operands[0].number, has_result=opcode == _CALL)
        elif opcode == _PUSH_BYTES:
            self.stack += operands
        elif opcode in _signatures():
            _, takes, gives = _signatures()[opcode]
            self.stack += operands
            values = self._pop(len(takes))
            self._take(takes, values)
            if opcode in _LOADS:
                self.stack.append(_variable(_LOADS[opcode], operands[0].number, routine))
            elif opcode in _STORES:
                variable = _variable(_STORES[opcode], operands[0].number, routine)
                self.stored[variable].append(values[-2])
            elif opcode == _RETURN:
                self.stored[_Variable("result", 0, routine)] += values
                if self.code.is_library:
                    self._lose_sight()
            elif gives:
                self.stack.append(None)
        else:
            self.stack.clear()

    def _pop(self, count: int) -> list[_Value]:
        return [self.stack.pop() if self.stack else None for _ in range(count)][::-1]

    def _lose_sight(self) -> None:
        """A value goes to code that is not here, which may use it for anything."""
        self._take(NAME + TEXT, [None, None])

    def _call_engine(self, number: int, count: int) -> None:
        if count > 0xFF:
            raise FormatError("a function has too many arguments")
        values = self._pop(count)
        if number in _functions():
            self._take(_functions()[number], values)
        else:
            self._take(TEXT * 2 if number == _SCRIPT_CALL else "", values)
            self._lose_sight()
        self.reads_floors |= number == _GET_FLOOR_TEXTURE
        self.stack.append(None)

    def _call(self, number: int, has_result: bool) -> None:
        if number >= len(self.code.functions):
            raise FormatError("a function is missing")
        address, parameters = self.code.functions[number]
        if address:
            for place in range(parameters)[::-1][: len(self.stack)]:
                self.stored[_Variable("local", place, address)].append(self.stack.pop())
        else:
            self.stack.clear()
            self._lose_sight()
        if has_result:
            self.stack.append(_Variable("result", 0, address))

    def _take(self, takes: str, values: list[_Value]) -> None:
        for place, (kind, value) in enumerate(zip(takes, values, strict=False)):
            if kind in (NAME, TEXT, _COMPARED):
                self.taken[kind].append(value)
            elif kind == _SPECIAL_LAST:
                self._special(value, values[0])
            elif kind == _SPECIAL:
                self._special(value, values[place + 1])
            elif kind == _PROPERTY and not isinstance(value, Constant):
                self.taken[TEXT].append(None)
            elif kind == _PROPERTY and value and value.number in _TEXT_PROPERTIES:
                self.taken[TEXT] += values[place + 1 :]

    def _special(self, special: _Value, first: _Value) -> None:
        if not isinstance(special, Constant):
            return
        if special.number in _NAMED_SPECIALS:
            self.taken[TEXT].append(first)
        elif special.number == _TELEPORT_NEW_MAP and isinstance(first, Constant):
            self.exits.append(first)

    def uses(self) -> Uses:
        self.taken[TEXT] += self.taken[_COMPARED]
        if self.reads_floors:
            self.taken[NAME] += self.taken[_COMPARED]
        uses = Uses({}, {}, set(), self.exits)
        for kind in (NAME, TEXT):
            values = self.taken[kind]
            uses.direct[kind] = {x.number for x in values if isinstance(x, Constant)}
            uses.passed[kind] = self._held_by({x for x in values if isinstance(x, _Variable)})
            if not all(isinstance(x, Constant) for x in values):
                uses.unknown.add(kind)
        return uses

    def _held_by(self, variables: set[_Variable]) -> set[int]:
        numbers, queue = set(), list(variables)
        for variable in queue:
            for value in self.stored[variable]:
                if isinstance(value, Constant):
                    numbers.add(value.number)
                elif value and value not in variables:
                    variables.add(value)
                    queue.append(value)
        return numbers


def _variable(scope: str, number: int, routine: int) -> _Variable:
    return _Variable(scope, number, routine if scope.startswith("local") else 0)
