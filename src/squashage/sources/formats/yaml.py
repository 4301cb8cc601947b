"""YAML 1.2. Each document is a record, or a list of records."""

from collections.abc import Iterator
from itertools import chain, islice

from squashage.model.values import encode
from squashage.sources import faulty_rows
from squashage.sources.decoded_lines import decoded_lines
from squashage.sources.files import InputFile, Rows
from squashage.sources.formats.format import Format, Source, setting


class Yaml(Format):
    endings = (".yaml", ".yml")

    def read(self, source: Source) -> list[InputFile]:
        # A dump with no YAML need not wait for its library.
        from squashage.sources.yaml_values import values_of

        runs = decoded_lines(
            source.name, source.blocks(), setting(source.config.encoding, source.name)
        )
        values = values_of(chain.from_iterable(runs))
        first = list(islice(values, 2))
        if len(first) == 1 and first[0].is_a_document and first[0].fault is None:
            # The survey looks for the tables in it, and it may be cut as any JSON is.
            return source.json(iter([encode(first[0].value)]))

        def lines() -> Iterator[bytes]:
            at = 1
            for line, value, _, fault in chain(first, values):
                is_bare = type(value) not in (dict, list)
                text = (
                    faulty_rows.as_line(*fault)
                    if fault
                    else encode([value] if is_bare else value) + b"\n"
                )
                yield b"\n" * (line - at) + text
                at = max(at, line) + 1

        return source.lines(lines(), Rows(keep_their_lines=True))
