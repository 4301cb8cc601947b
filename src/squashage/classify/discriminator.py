"""The class is what a field of the record says."""

from collections.abc import Sequence
from functools import lru_cache

from squashage.classify.proposal import Proposal
from squashage.config.classification import Discriminator
from squashage.config.section import as_list
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.record import Record
from squashage.sources.globs import is_selected
from squashage.text.names import class_name, pascal_case, type_name
from squashage.text.regexes import Regex

NODE = "classify:discriminator"


def sanitized(text: str, sanitize: str) -> str:
    if sanitize == "singular":
        return type_name(text)
    return class_name(text if sanitize == "verbatim" else pascal_case(text))


class ClassField:
    """One discriminator: a field that names the class, in all of the dump or a part of it."""

    def __init__(self, config: Discriminator, place: str) -> None:
        self._config = config
        self._pointers = [(p, pointers.parse(p)) for p in (config.pointer, config.fallback) if p]
        self._globs, self._origins = as_list(config.files), as_list(config.records)
        self._regex = None if config.match is None else Regex(config.match, f"{place}.match")
        if self._regex is not None and "class" not in self._regex.groups:
            fix = "Add a group (?<class>...) to the regex."
            raise ConfigError("CONFIG_INVALID", "'match' names no class", place, fix)
        self._proposals = lru_cache(maxsize=4096)(self._propose)
        self._holds_in = lru_cache(maxsize=16)(self._applies)
        self.gives_more_types = config.every_item

    def _applies(self, file: str, origin: str) -> bool:
        return is_selected(file, self._globs) and (not self._origins or origin in self._origins)

    def class_of(self, value: str) -> str:
        """Empty if the value names none."""
        if value in self._config.names:
            return class_name(self._config.names[value])
        if self._regex is not None:
            found = self._regex.search(value)
            value = (found and found["class"]) or ""
        return sanitized(value, self._config.sanitize)

    def _propose(self, pointer: str, value: str) -> Sequence[Proposal]:
        name = self.class_of(value)
        reason = f'discriminator at "{pointer}" resolved to "{value}"'
        return (Proposal(name, self._config.priority, (reason,), 1, NODE),) if name else ()

    def proposals(self, record: Record) -> Sequence[Proposal]:
        """With `everyItem`, one for each class in a list. The first is the record's own."""
        if (self._globs or self._origins) and not self._holds_in(record.file, record.origin):
            return ()
        for pointer, steps in self._pointers:
            value = pointers.resolve(record.data, steps)
            if type(value) is str and (proposals := self._proposals(pointer, value)):
                return proposals
            if type(value) is list and self.gives_more_types:
                texts = [item for item in value if type(item) is str]
                if listed := [one for text in texts for one in self._proposals(pointer, text)]:
                    return listed
        return ()


class DiscriminatorClassifier:
    """Of several discriminators, the first that finds a class decides."""

    def __init__(self, config: Discriminator | list[Discriminator]) -> None:
        place = "classification.discriminator"
        if isinstance(config, list):
            self._fields = [ClassField(one, f"{place}[{n}]") for n, one in enumerate(config)]
        else:
            self._fields = [ClassField(config, place)]
        self.gives_more_types = any(field.gives_more_types for field in self._fields)

    def __call__(self, record: Record) -> Sequence[Proposal]:
        for field in self._fields:
            if proposals := field.proposals(record):
                return proposals[:1]
        return ()

    def listed_classes(self, record: Record) -> list[str]:
        """All that a list such as `"@type": ["Person", "Author"]` names."""
        for field in self._fields:
            if proposals := field.proposals(record):
                return [proposal.class_name for proposal in proposals if field.gives_more_types]
        return []
