"""One file of a dump."""

import msgspec

STANDARD_INPUT = "-"


class InputFile(msgspec.Struct, array_like=True, gc=False):
    name: str
    """Relative to the dump, written with `/`."""
    folder: str
    entry: str
    """With `folder`, where its bytes are. Split, so that a million files share the first half."""
    size: int
    stamp: int = 0
    """When it was last changed, if that is known."""
    offset: int = 0
    """Where it starts, for a file that was unpacked into the spool."""
    content: bytes | None = None
    """The bytes from `offset` on, for a worker that cannot reach the file."""
    version: str = ""
    """On a store, what changes when it is replaced."""

    @property
    def location(self) -> str:
        return self.folder + self.entry
