"""A class's name in the singular, where that is known: `pintores` is no class of Pintore."""

import re
from collections.abc import Iterable

from squashage.survey.classes.english import are_english, is_english
from squashage.survey.lexicon import nouns
from squashage.text.names import pascal_case, singular, type_name, words

_PLURAL_ENDINGS = [("s", ""), ("es", ""), ("n", ""), ("en", ""), ("e", ""), ("er", "")]
_PLURAL_ENDINGS += [("i", "o"), ("i", "e"), ("e", "a"), ("x", ""), ("oes", "ao"), ("ões", "ão")]
_ONLY_AN_S = re.compile(r"([bdgklmnt\d]|[bcfgkmptuv]e)s$")
"""Every language that has such a plural makes it as English does."""


class Singulars:
    """Knows the words of one dump's keys."""

    def __init__(self, keys: Iterable[str]) -> None:
        spelt = {word.lower() for key in keys for word in words(re.sub(r"\d+", " ", key))}
        self._in_keys = spelt
        self._is_english = are_english({noun for word in spelt for noun in nouns(word)})

    def class_name(self, text: str) -> str:
        """As `type_name`, which knows only English."""
        name = type_name(text)
        if not name:
            return name
        last = words(text)[-1].lower()
        own = self._of(last)
        if own == singular(last):
            return name
        return name.removesuffix(pascal_case(words(name)[-1])) + pascal_case(own)

    def _of(self, word: str) -> str:
        if is_english(singular(word)) or self._is_english or _ONLY_AN_S.search(word):
            return singular(word)
        forms = (word.removesuffix(end) + new for end, new in _PLURAL_ENDINGS if word.endswith(end))
        known = [
            form for form in (singular(word), *forms) if form != word and form in self._in_keys
        ]
        return next((form for form in known if len(form) > 3 or form == singular(word)), word)
