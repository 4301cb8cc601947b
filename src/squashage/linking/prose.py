"""The `winknlp` engine: a record's name in another's prose becomes an edge."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from squashage.config.enrichment import ProseEngine
from squashage.identity.index import Index, Target
from squashage.rdf.namespaces import expand, local_name
from squashage.text.tokens import prose_in, tokens

_MOST_TOKENS = 12
_MOST_REMEMBERED = 100_000


class ProseLinker:
    def __init__(self, config: ProseEngine, prefixes: Mapping[str, str], place: str) -> None:
        self.predicate = expand(config.edge_iri, prefixes, f"{place}.edgeIri")
        self.classes = {expand(n, prefixes, f"{place}.linkAgainst") for n in config.link_against}
        self.fields = config.fields
        self._whole, self._start = f"name {place}\n", f"start of name {place}\n"
        self._starts: dict[str, bool] = {}

    def keys(self, label: Any, subject: str) -> list[str]:
        """The name, and each start of it, so that a search can stop at the first miss."""
        words = tokens(label if type(label) is str else unquote(local_name(subject)))
        if len("".join(words)) < 2 or len(words) > _MOST_TOKENS:
            return []
        starts = [self._start + " ".join(words[:n]) for n in range(1, len(words) + 1)]
        return [self._whole + " ".join(words), *starts]

    def _starts_a_name(self, index: Index, phrase: str) -> bool:
        if phrase not in self._starts:
            if len(self._starts) >= _MOST_REMEMBERED:
                self._starts.clear()
            self._starts[phrase] = index.find(self._start + phrase) is not None
        return self._starts[phrase]

    def mentions(self, index: Index, value: Any) -> Iterator[Target]:
        """From left to right; of the names that start at one word, the longest."""
        for text in prose_in(value):
            words = tokens(text)
            position = 0
            while position < len(words):
                end, phrase, longest = position + 1, words[position], None
                position = end
                while self._starts_a_name(index, phrase):
                    if (target := index.find(self._whole + phrase)) is not None:
                        longest, position = target, end
                    if end == len(words):
                        break
                    end, phrase = end + 1, f"{phrase} {words[end]}"
                if longest is not None:
                    yield longest
