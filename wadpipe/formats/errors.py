class FormatError(ValueError):
    """Bytes that are not what their format requires. The message says what was found."""


class LimitError(FormatError):
    """Input beyond one of the limits in `wadpipe.engine.limits`."""


class ScriptError(FormatError):
    """A mistake on one line of a text lump."""

    def __init__(self, line: int, what: str) -> None:
        super().__init__(line, what)
        self.line, self.what = line, what

    def __str__(self) -> str:
        return f"line {self.line} {self.what}"


class UnsupportedError(FormatError):
    """The input is whole, but in a form that wadpipe does not read."""

    def __init__(self, what: str, why: str = "", fix: str = "") -> None:
        super().__init__(what)
        self.why, self.fix = why, fix
