"""Finding classes by the words of a field's name, without going through all of them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from squashage.survey import lexicon
from squashage.survey.lexicon import joined, nouns

_MOST_OF_A_WORD = 20


@lru_cache(maxsize=4096)
def digits_of(name: str) -> str:
    return "".join(filter(str.isdigit, name))


class ClassNames:
    """The dump's classes, by their names' words."""

    def __init__(self, names: Collection[str], of_one_record: Collection[str] = ()) -> None:
        self.of_one_record = of_one_record
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._numbered: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name in sorted(names):
            self._whole[joined(name)].append(name)
            self._numbered[joined(name), digits_of(name)].append(name)
            for index in {
                *nouns(name)[-1:],
                joined(name)[:3],
                joined(name)[:1] + joined(name)[-1:],
            }:
                self._by_word[index].append(name)
        self.people = [name for name in sorted(names) if joined(name) in lexicon.PEOPLE]

    def called(self, text: str) -> list[str]:
        """Numbers count where they tell classes apart, as in `Ipv4Address`."""
        name = joined(text)
        return (
            self._numbered.get((name, digits_of(text)))
            or self._whole.get(name, [])[:_MOST_OF_A_WORD]
        )

    def suggested_by(self, field: str, words: Sequence[str], owner: str) -> list[str]:
        """A few classes whose names may have to do with a field's name, which has these words."""
        found = [
            *self.people[:_MOST_OF_A_WORD],
            *self._numbered.get(("".join(words), digits_of(field)), ()),
        ]
        for start in range(len(words)):
            for end in range(start + 1, min(start + 3, len(words)) + 1):
                found += self._whole.get("".join(words[start:end]), ())[:_MOST_OF_A_WORD]
        for own in range(len(nouns(owner)) + 1 if words else 0):
            found += self._whole.get("".join((*nouns(owner)[:own], *words)), ())[:_MOST_OF_A_WORD]
        for word in words[-2:]:
            for index in (word, word[:3], word[:1] + word[-1:]):
                found += self._by_word.get(index, ())[:_MOST_OF_A_WORD]
        return found
