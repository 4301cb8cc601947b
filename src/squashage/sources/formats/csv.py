"""CSV and TSV. `csv_text` has the steps."""

from squashage.sources.files import InputFile, Rows
from squashage.sources.formats.format import Format, Source, setting


class Csv(Format):
    endings = (".csv", ".tsv")

    def read(self, source: Source) -> list[InputFile]:
        # A dump with no CSV need not wait for the rules that read its cells.
        from squashage.sources.csv_text.records import CsvRecords

        config = source.config
        records = CsvRecords(
            source.name,
            source.blocks(),
            setting(config.encoding, source.name),
            setting(config.separator, source.name),
            setting(config.header_line, source.name),
        )
        files = source.lines(records.as_json_lines(), Rows(keep_their_lines=True, are_untyped=True))
        for code, (count, example) in records.warnings.items():
            source.warn(code, count, example)
        return files
