"""A Hexen-format line has no id of its own: certain specials lend it an argument to keep one in."""

from typing import cast

from wadpipe.formats.maps.udmf import Fields
from wadpipe.maps.binary.flags import ARGUMENT_FLAGS, ZDOOM, Dialect

SET_ID = 121  # Line_SetIdentification
_FLOOR_3D, _FLOOR_3D_HAS_ID = 160, 8
_STATIC_INIT, _SECTOR_LINK = 190, 3
_ZDOOM_ID_ARGUMENT = {
    1: "arg3",  # Polyobj_StartLine
    5: "arg4",  # Polyobj_ExplicitLine
    156: "arg1",  # Line_SetPortal
    181: "arg2",  # Plane_Align
    208: "arg0",  # TranslucentLine
    215: "arg0",  # Teleport_Line
    222: "arg0",  # Scroll_Texture_Model
}
_ID_IS_ALSO_TARGET = (_STATIC_INIT, 208, 222)
_ZDOOM_FLAG_ARGUMENT = {SET_ID: "arg1", 208: "arg3"}


def _take(line: Fields, field: str) -> int:
    return cast(int, line.pop(field, 0))


def _id_argument(line: Fields) -> str | None:
    special = cast(int, line.get("special", 0))
    if special == _FLOOR_3D and cast(int, line.get("arg1", 0)) & _FLOOR_3D_HAS_ID:
        return "arg4"
    if special == _STATIC_INIT and line.get("arg1") == _SECTOR_LINK:
        return "arg0"
    return _ZDOOM_ID_ARGUMENT.get(special)


def lift_id(line: Fields, dialect: Dialect) -> None:
    """Move what a binary line keeps in its arguments to the fields that UDMF has for it."""
    special = cast(int, line.get("special", 0))
    if special == SET_ID:
        del line["special"]
        line["id"] = _take(line, "arg0") + (256 * _take(line, "arg4") if dialect is ZDOOM else 0)
    if dialect is not ZDOOM:
        return
    if argument := _ZDOOM_FLAG_ARGUMENT.get(special):
        line |= ARGUMENT_FLAGS.fields(_take(line, argument))
    if argument := _id_argument(line):
        if argument in line:
            line["id"] = line[argument] if special in _ID_IS_ALSO_TARGET else line.pop(argument)
    elif special == _FLOOR_3D and "arg4" in line:
        line["arg0"] = _take(line, "arg0") + 256 * _take(line, "arg4")


def lower_id(line: Fields, dialect: Dialect) -> None:
    """Undo `lift_id`. What finds no argument to go in stays in the line, to be reported."""
    number = cast(int, line.get("id", -1))
    special = cast(int, line.get("special", 0))
    extra = ARGUMENT_FLAGS.bits(line) if dialect is ZDOOM else 0
    if not special and (number >= 0 or extra) and number < (65536 if dialect is ZDOOM else 256):
        special = line["special"] = SET_ID
        high, line["arg0"] = divmod(max(_take(line, "id"), 0), 256)
        if dialect is ZDOOM:
            line["arg4"] = high
    if dialect is not ZDOOM:
        return
    if extra and (argument := _ZDOOM_FLAG_ARGUMENT.get(special)):
        line[argument] = extra
        for name in ARGUMENT_FLAGS.when_set:
            line.pop(name, None)
    if argument := _id_argument(line):
        free = not line.get(argument) and special not in _ID_IS_ALSO_TARGET
        if 0 < number < 256 and (free or line.get(argument) == number):
            line[argument] = line.pop("id")
    elif special == _FLOOR_3D and cast(int, line.get("arg0", 0)) > 255:
        line["arg4"], line["arg0"] = divmod(_take(line, "arg0"), 256)
