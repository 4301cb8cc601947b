"""Parquet, read a batch of rows at a time, with its types and its nesting."""

from importlib import import_module

from squashage.errors import InputError, require_extra
from squashage.sources.files import InputFile
from squashage.sources.formats.format import Format, Source
from squashage.sources.from_python.frames import arrow_rows

_ROWS_AT_ONCE = 2000


class Parquet(Format):
    endings = (".parquet",)

    def read(self, source: Source) -> list[InputFile]:
        require_extra("parquet", "pyarrow", "Parquet", source.name)
        parquet = import_module("pyarrow.parquet")
        with source.seekable() as whole:
            file = parquet.ParquetFile(whole, buffer_size=1 << 20, pre_buffer=False)
            batches = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            try:
                return source.table(arrow_rows(file.schema_arrow, batches, file.metadata.num_rows))
            except InputError as error:
                if error.code != "FRAME_INVALID":
                    raise
                raise InputError("INPUT_UNREADABLE", error.cause, source.name, error.fix) from None
