"""The rules that both readers of a patch report."""

from wadpipe.checks.registry import rule

PORT_DEHACKED = rule("port-dehacked", "EE--")
BAD_DEHACKED = rule("bad-dehacked", "E-EW")
DEHACKED_INDEX = rule("dehacked-index", "EEEW")
IGNORED_DEHACKED = rule("ignored-dehacked", "WWWW")
