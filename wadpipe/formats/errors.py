class FormatError(ValueError):
    """Bytes that are not what their format requires. The message says what was found."""


class LimitError(FormatError):
    """Input beyond one of the limits in `wadpipe.engine.limits`."""
