"""The class follows from a phrase in the record's prose, written in winkNLP's pattern syntax."""

import re
from collections.abc import Sequence

from squashage.classify.proposal import Proposal, strongest
from squashage.config.classification import TokenPatterns
from squashage.errors import ConfigError
from squashage.model.record import Record
from squashage.text.names import class_name
from squashage.text.tokens import prose_in, tokens

NODE = "classify:winknlp-entities"
_SLOTS = re.compile(r"\s*(?:\[([^\[\]]*)\]|([^\s\[\]]+))\s*")


class _Phrase:
    def __init__(self, pattern: str, place: str) -> None:
        slots = [
            [tokens(choice) for choice in ([word] if word else choices.split("|"))]
            for choices, word in _SLOTS.findall(pattern)
        ]
        needed = [slot for slot in slots if all(slot)]
        if _SLOTS.sub("", pattern) or not needed:
            cause = f"{pattern!r} has an unmatched bracket, or nothing that must be there"
            fix = "Write words split by spaces, such as 'costs [one|two] [|free] actions'."
            raise ConfigError("TOKEN_PATTERN_INVALID", cause, place, fix)
        self._needed = [[max(choice, key=len) for choice in slot] for slot in needed]
        self._regex = re.compile("".join(map(_slot_regex, slots)))

    def find(self, text: str) -> str | None:
        # Looking for the bare words is many times faster than the regex, and rules most text out.
        for choices in self._needed:
            if not any(map(text.__contains__, choices)):
                return None
        found = self._regex.search(text)
        return found[0].strip() if found else None


def _slot_regex(slot: list[list[str]]) -> str:
    choices = [
        "".join(map(_token_regex, choice)) for choice in sorted(slot, key=len)[::-1] if choice
    ]
    return f"(?:{'|'.join(choices)}){'' if all(slot) else '?'}"


def _token_regex(token: str) -> str:
    text = re.escape(token)
    return rf"{text}(?<!\w{text})(?!\w)\s*+" if re.match(r"\w", token) else rf"{text}\s*+"


class TokenPatternClassifier:
    def __init__(self, config: TokenPatterns) -> None:
        self._fields = config.fields
        self._phrases = [
            (_Phrase(pattern, f"classification.winknlpEntities.patterns[{n}].patterns[{m}]"), entry)
            for n, entry in enumerate(config.patterns)
            for m, pattern in enumerate(entry.patterns)
        ]

    def __call__(self, record: Record) -> Sequence[Proposal]:
        matches: dict[tuple[int, str], Proposal] = {}
        for field in self._fields:
            for text in map(str.lower, prose_in(record.data.get(field))):
                for phrase, entry in self._phrases:
                    if (id(entry), field) not in matches and (found := phrase.find(text)):
                        reasons = (
                            f"winknlp:pattern={entry.name}",
                            f"winknlp:matched={found[:80]}",
                            f"winknlp:field={field}",
                        )
                        name = class_name(entry.class_name)
                        matches[id(entry), field] = Proposal(name, entry.priority, reasons, 1, NODE)
        return strongest(list(matches.values()))
