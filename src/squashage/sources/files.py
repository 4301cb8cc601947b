"""One file of a dump."""

import msgspec

STANDARD_INPUT = "-"


class ForeignKey(msgspec.Struct, frozen=True):
    """Some columns of a database's table, which name a row of `table` by its columns `by`."""

    columns: tuple[str, ...]
    table: str
    """As the name of its `InputFile`."""
    by: tuple[str, ...]


class Declared(msgspec.Struct, frozen=True):
    """What a database says of one of its tables."""

    name: str
    key: tuple[str, ...]
    foreign_keys: tuple[ForeignKey, ...]


class Rows(msgspec.Struct, frozen=True):
    """Said of a file that a reader has turned into JSON with a record on each line."""

    keep_their_lines: bool = False
    """Each lies on the line that it starts on in the user's file."""
    are_untyped: bool = False
    """The format has only texts, so `7` may as well be a number."""
    declared: Declared | None = None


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
    rows: Rows | None = None

    @property
    def location(self) -> str:
        return self.folder + self.entry
