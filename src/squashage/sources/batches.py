"""Batches: the units of work. Their boundaries depend on the input alone."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from squashage.config.model import Input
from squashage.config.section import as_list
from squashage.errors import InputError, reason, without_secrets
from squashage.model.tally import Tally
from squashage.sources.downloads import Downloaded, Downloads
from squashage.sources.files import InputFile
from squashage.sources.formats import format_of
from squashage.sources.globs import matches
from squashage.sources.json_text.cutter import Cutter
from squashage.sources.json_text.pieces import Kind, Piece
from squashage.sources.json_text.recoding import needs_recoding, recoded
from squashage.sources.json_text.scanner import Scanner
from squashage.sources.listing import list_files
from squashage.sources.opening import open_listed, read_local
from squashage.sources.own_files import OwnFiles
from squashage.sources.shaping.tables import Reading
from squashage.sources.spool import Spool
from squashage.sources.unpacking import Unpacker
from squashage.sources.wanted import NotRead, Wanted
from squashage.storage.addresses import is_url, is_web

BATCH_BYTES = 2 << 20
BATCH_FILES = 1000


class Batch(msgspec.Struct):
    """Several small files, or one piece of a large one."""

    number: int
    files: list[InputFile]
    piece: Piece | None = None
    records_before: int = 0
    """In the piece's file. The first pass over the dump fills this in."""
    limit: int | None = None
    """Read only this many records, to find one that kills its worker."""
    fatal: frozenset[int] = frozenset()
    """The records, counted from 0, that do."""
    may_hold_a_copy: bool = False
    """Another file of the dump is as large as one of these."""

    @property
    def size(self) -> int:
        return self.piece.end - self.piece.start if self.piece else sum(f.size for f in self.files)


class Dump(msgspec.Struct):
    """The files of a run, in order, each readable at any offset."""

    files: list[InputFile]
    cut_short: list[str]
    empty_sources: list[str] = []
    not_read: NotRead = msgspec.field(default_factory=NotRead)
    downloads: list[Downloaded] = []
    notes: Tally = msgspec.field(default_factory=Tally)
    """What the readers left out, or had to assume."""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def gather(config: Input, own: OwnFiles, work: Path, records: Iterable[Any] | None = None) -> Dump:
    spool = Spool(work)
    if records is not None:
        return Dump([spool.add_records("records", records)], [])
    include, exclude = as_list(config.include), as_list(config.exclude)
    sources = config.base_path if isinstance(config.base_path, dict) else as_list(config.base_path)
    locations = list(sources.values() if isinstance(sources, dict) else sources)
    wanted = Wanted(include, exclude, config.endings)
    unpacker = Unpacker(spool, wanted.in_archive, config)
    downloads = Downloads(unpacker, locations)
    listing = list_files(sources, wanted, own)
    files = [
        _in_utf8(unpacked, spool)
        for file in listing.files
        if wanted.is_chosen(file.name)
        or (format_of(file.name).is_archive and not matches(file.name, exclude))
        for unpacked in (downloads if is_web(file.folder) else unpacker).unpack(file)
        if not (unpacked.rows and matches(unpacked.name, exclude))
    ]
    if not files:
        cause = "no file that is read is there"
        if include or exclude:
            cause += " that input.include and input.exclude allow"
        if wanted.not_read.counts:
            cause += f". It has {wanted.not_read}"
        fix = "Check the path. A file with another ending is read if you name it outright."
        if ".txt" in wanted.not_read.counts:
            fix += " To read .txt files as CSV, give their --separator."
        if wanted.not_read.readable:
            fix = "To read a kind of file, list its ending in input.endings."
        raise InputError("INPUT_MISSING", cause, ", ".join(map(without_secrets, locations)), fix)
    files.sort(key=lambda file: file.name)
    return Dump(
        files, spool.cut_short, listing.empty_sources, wanted.not_read, downloads.done, spool.notes
    )


def _in_utf8(file: InputFile, spool: Spool) -> InputFile:
    """A large file is cut by its bytes, so it is recoded first. A small one is when it is read."""
    if file.size <= BATCH_BYTES:
        return file
    with scan(file) as text:
        head = text.read(0, 4)
        if not needs_recoding(head):
            return file
        blocks = (text.read(start, BATCH_BYTES) for start in range(0, file.size, BATCH_BYTES))
        return spool.add(file.name, recoded(head, blocks))


@contextmanager
def scan(file: InputFile) -> Iterator[Scanner]:
    """A file's bytes. It must be as it was when the run listed it, before and after."""
    if file.content is not None:
        yield Scanner(io.BytesIO(file.content), -file.offset, file.size)
        return
    try:
        with open_listed(file) as opened:
            yield Scanner(opened, file.offset, file.size)
    except OSError as error:
        raise _unreadable(file, error) from None


def read_piece(file: InputFile, piece: Piece) -> bytes:
    if piece.kind is Kind.FILE and file.content is None and not is_url(file.folder):
        # A dump may have a million small files, and then opening them is most of the work.
        try:
            return read_local(file)
        except OSError as error:
            raise _unreadable(file, error) from None
    with scan(file) as text:
        return piece.read(text)


def _unreadable(file: InputFile, error: OSError) -> InputError:
    fix = "Mend it, or leave it out with input.exclude."
    return InputError("INPUT_UNREADABLE", reason(error), file.name, fix)


def cut(files: Sequence[InputFile], reading: Reading) -> list[Batch]:
    batches: list[Batch] = []
    small: list[InputFile] = []
    small_bytes = 0
    for file in files:
        is_large = file.size > BATCH_BYTES
        if is_large or small_bytes + file.size > BATCH_BYTES or len(small) == BATCH_FILES:
            small, small_bytes = [], 0
        if is_large:
            with scan(file) as text:
                cutter = Cutter(text, BATCH_BYTES, reading.layout_of(file.name))
                for piece in cutter.lines(0) if file.rows else cutter.file():
                    batches.append(Batch(len(batches), [file], piece))
        else:
            if not small:
                batches.append(Batch(len(batches), small))
            small.append(file)
            small_bytes += file.size
    _mark_possible_copies(batches)
    return batches


def _mark_possible_copies(batches: list[Batch]) -> None:
    """Of a large file only the pieces count, and not the space around them."""
    sizes: Counter[str] = Counter()
    for batch in batches:
        for file in batch.files:
            sizes[file.name] += batch.size if batch.piece else file.size
    files = Counter(sizes.values())
    for batch in batches:
        batch.may_hold_a_copy = any(files[sizes[file.name]] > 1 for file in batch.files)


def with_content(batch: Batch) -> Batch:
    """A copy that carries its own bytes."""
    files = []
    for file in batch.files:
        piece = batch.piece or Piece(Kind.FILE, 0, file.size, 1)
        content = read_piece(file, piece)
        files.append(msgspec.structs.replace(file, offset=piece.start, content=content))
    whole = batch.piece and batch.piece._replace(cells=())
    return msgspec.structs.replace(batch, files=files, piece=whole)
