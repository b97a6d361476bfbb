"""Rules about the demos that the title screen plays."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, violation
from wadpipe.model import rules

_VERSION, _LONG_TICS = 109, 111
_HEADER, _END = 13, 0x80
_WHERE = "after a few seconds on the title screen"


@check(reads.others)
def demos(mod: CheckedMod) -> Findings:
    for number in range(1, 5 if "E4M1" in mod.maps or not mod.whole else 4):
        if (at := mod.plain(f"DEMO{number}")) is not None and (
            fault := _fault(mod, mod.entries[at].data)
        ):
            what, why = fault
            fix = f"record it again in {mod.target.programs[0]}, or leave it out"
            yield violation(rules.BAD_DEMO, f"the demo {what}", mod.where(at), why=why, fix=fix)


def _fault(mod: CheckedMod, data: bytes) -> tuple[str, str] | None:
    target = mod.target
    refuses = "the engine skips it" if target.skips_demos else f"vanilla Doom quits {_WHERE}"
    if len(data) < _HEADER:  # the usual way to turn demos off in ports
        return None if target.skips_demos else (f"has only {len(data)} bytes", refuses)
    if not any(low <= data[0] <= high for low, high in target.demo_versions):
        return f"is from {_made_by(data[0])}, not from Doom 1.9", refuses
    if data[0] not in (_VERSION, _LONG_TICS):
        return None
    slot = f"E{data[2]}M{data[3]}" if mod.game.episodic else f"MAP{data[3]:02}"
    if mod.whole and slot not in mod.maps:
        return (
            f"plays {slot}, which no file has",
            f"the engine quits {_WHERE}, or plays another map",
        )
    if _END not in data[_HEADER :: 4 if data[0] == _VERSION else 5] and not target.boom_specials:
        return "has no end mark", "the engine plays on into other memory, and may crash"
    return None


def _made_by(version: int) -> str:
    if version <= 4:
        return "Doom 1.2 or earlier"
    if 104 <= version < _VERSION:
        return f"Doom 1.{version - 100}"
    return f"a port or another program (version {version})"
