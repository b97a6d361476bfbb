"""The check of DEHACKED. The modules that find the faults are imported only for a mod with one."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check
from wadpipe.formats.errors import FormatError
from wadpipe.model.diagnostic import unreadable


@check(reads.others)
def patches(mod: CheckedMod) -> Findings:
    if not (own := [at for at in mod.dehacked_lumps if mod.own[at]]):
        return
    from wadpipe.checks.rules.dehacked import reading, values

    for at in own:
        try:
            sections = mod.patch(at)
        except FormatError as fault:
            yield unreadable("DEHACKED", fault, mod.where(at), fix="save it again")
            return
        yield from reading.faults(mod, at, sections)
    yield from values.faults(mod)
