"""The class follows from a regex: over the record's URL, or over its file's path."""

from collections.abc import Sequence
from functools import lru_cache

from squashage.classify.discriminator import sanitized
from squashage.classify.proposal import Proposal, strongest
from squashage.config.classification import PathPatterns, Pattern, UrlPatterns
from squashage.errors import ConfigError
from squashage.model.record import Record, own_url
from squashage.text.names import class_name
from squashage.text.regexes import Regex

URL_NODE = "classify:url-pattern"
PATH_NODE = "classify:source-path"


class _Pattern:
    def __init__(self, config: Pattern, sanitize: str, node: str, place: str) -> None:
        self.config = config
        self._sanitize = config.sanitize or sanitize
        self._node = node
        self._regex = Regex(config.match, f"{place}.match")
        self._proposal = lru_cache(maxsize=1024)(self._make_proposal)
        if config.class_name is None and "class" not in self._regex.groups:
            fix = "Add 'className', or a group (?<class>...) to the regex."
            raise ConfigError("CONFIG_INVALID", "the pattern names no class", place, fix)

    def propose(self, text: str) -> Proposal | None:
        found = self._regex.search(text)
        if found is None:
            return None
        return self._proposal("" if self.config.class_name else found["class"] or "")

    def _make_proposal(self, said: str) -> Proposal | None:
        config = self.config
        name = class_name(config.class_name or sanitized(said, self._sanitize))
        reason = f"engine={self._node.removeprefix('classify:')},regex={config.match} → {name}"
        return Proposal(name, config.priority, (reason,), 1, self._node) if name else None


def _compile(config: UrlPatterns | PathPatterns, node: str, slot: str) -> list[_Pattern]:
    return [
        _Pattern(pattern, config.sanitize, node, f"classification.{slot}.patterns[{number}]")
        for number, pattern in enumerate(config.patterns)
    ]


class UrlPatternClassifier:
    def __init__(self, config: UrlPatterns) -> None:
        self._patterns = _compile(config, URL_NODE, "urlPattern")

    def __call__(self, record: Record) -> Sequence[Proposal]:
        url = own_url(record.data)
        if url is None:
            return ()
        matches = [match for pattern in self._patterns if (match := pattern.propose(url))]
        return strongest(matches, (f"url={url}",))


class SourcePathClassifier:
    def __init__(self, config: PathPatterns) -> None:
        origins = [pattern.records for pattern in config.patterns]
        self._patterns = list(zip(_compile(config, PATH_NODE, "sourcePath"), origins, strict=True))
        self._proposals = lru_cache(maxsize=64)(self._propose)

    def _propose(self, file: str, origin: str) -> Sequence[Proposal]:
        patterns = [pattern for pattern, wanted in self._patterns if wanted in (None, origin)]
        matches = [match for pattern in patterns if (match := pattern.propose(file))]
        return strongest(matches, (f"path={file}",))

    def __call__(self, record: Record) -> Sequence[Proposal]:
        return self._proposals(record.file, record.origin)
