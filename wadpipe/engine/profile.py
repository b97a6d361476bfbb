"""What targets and games have in common: each is one object, with its facts as attributes."""


class Profile:
    name: str  # as recipes and messages spell it

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.name.upper().replace("-", "_")

    def __reduce__(self) -> str:
        """A worker process gets its own module's object of this name, not a copy."""
        return repr(self)
