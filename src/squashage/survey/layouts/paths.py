"""Files of one layout, and the levels of the path that they share."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple

from squashage.sources.files import Declared, InputFile


class Exactness(IntEnum):
    """Where two segments fit a name, the higher is meant."""

    ANY_NAME = 0
    ANY_CLASS = 1
    """It takes any name for that of a class."""
    SOME_NAMES = 2
    ONE_NAME = 3


class Segment(NamedTuple):
    regex: str
    globs: tuple[str, ...]
    exactness: Exactness
    name: str = ""
    tells_apart: bool = False
    """It fits several folders, whose names are more than a numbering of batches."""


@dataclass(eq=False)
class FileGroup:
    """Files of one layout, which hold the same classes."""

    segments: tuple[Segment, ...]
    files: list[InputFile]
    is_listing: bool
    """An `index.json` or a log beside the real records."""
    has_named_files: bool
    """The files' names tell them apart, and are more than a numbering."""

    @cached_property
    def largest(self) -> int:
        """The size of its largest file."""
        return max(file.size for file in self.files)

    @property
    def declared(self) -> Declared | None:
        """If the files are a database's table."""
        rows = self.files[0].rows
        return rows.declared if rows else None

    @cached_property
    def is_untyped(self) -> bool:
        return any(file.rows and file.rows.are_untyped for file in self.files)

    @property
    def are_told_apart(self) -> bool:
        """By their own names, or by their folders'."""
        return self.has_named_files or any(segment.tells_apart for segment in self.segments)

    @property
    def globs(self) -> list[str]:
        """The leading slash keeps a glob from fitting files of that name in deeper folders."""
        choices = product(*(segment.globs for segment in self.segments))
        return ["/" + "/".join(levels) for levels in choices]
