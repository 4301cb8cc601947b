"""What a class's records are called: the text that is most like a name, in any language."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.schemas import evidence, readings
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import joined, nouns, plain
from squashage.survey.likeness import share
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.places import given, uniqueness
from squashage.survey.profile.value_kinds import ValueKind, kind_of, usual_kind
from squashage.survey.weights import Answer, IsItsLabel, Question, rising

_MOST_TEXTS = 60
_NO_NAMES = ClassNames(())
_NOT_WORDS = re.compile(
    r"\S+@\S+|[#{\[<].*|\S*[/\\_=]\S*|[\W\d]*(?:[ap]m)?|\S+\.\w{2,4}", re.DOTALL
)
_SHORT_CODE = re.compile("[A-Z]{1,3}|[a-z]{1,2}")
_SOMETHING_ELSE = lexicon.OF_AN_ADDRESS | lexicon.QUALITIES | lexicon.IDS | lexicon.CODES
_SOMETHING_ELSE |= lexicon.ADDRESSES | lexicon.TYPES | lexicon.TIMES | lexicon.AGENTS
_SOMETHING_ELSE |= {"status", "category", "icon", "image", "file", "path", "password", "token"}
_SOMETHING_ELSE -= {"label", "model", "event"}
_KINDS = lexicon.QUALITIES | {"status", "category", "type", "kind", "class", "city", "town"}
_OF_ITSELF = frozenset(
    "public display full official short long common primary preferred canonical real en english "
    "completo complet completa localized localised pretty friendly".split()
)


class Label(NamedTuple):
    """A field that may be the label."""

    steps: Steps
    answer: Answer

    @property
    def is_called_so(self) -> bool:
        called = IsItsLabel.CALLED_A_NAME, IsItsLabel.ITS_CLASS_NAME, IsItsLabel.CALLED_AS_ITS_CLASS
        return any(map(self.answer.strengths.get, called))


def label_key(holder: Summary, owner: str = "") -> str | None:
    """The member that is an embedded object's name."""
    best = next(iter(labels_of(holder, owner)), None)
    return best.steps[0] if best and best.answer and not best.steps[1:] else None


def labels_of(
    root: Summary, owner: str, order: Sequence[str] = (), names: ClassNames = _NO_NAMES
) -> list[Label]:
    """The likeliest first. `order` is that of a record's keys."""
    rank = {key: number for number, key in enumerate(order)}
    texts = sorted(_texts(root, ()), key=lambda one: (len(one[0]), rank.get(one[0][0], len(rank))))
    wordy = {steps: _share_of_words(place) for steps, place in texts[:_MOST_TEXTS]}
    first = next((steps for steps in wordy if order and _may_come_first(steps, wordy, root)), None)
    labels = []
    for steps, place in texts:
        signs = _signs_of_its_name(steps, owner, names)
        if steps in wordy or any(signs.values()):
            signs |= _signs_of_its_values(place, root, wordy.get(steps, 1))
            signs[IsItsLabel.FIRST_TEXT] = steps == first
            signs[IsItsLabel.ONLY_TEXT] = steps == first and len(texts) == 1
            if _names_its_rows(steps[-1], place):
                signs[IsItsLabel.SAYS_WHAT_ELSE] = 0
            signs[IsItsLabel.JOB_TITLE] = _is_a_persons_title(steps[-1], place, owner, root)
            if _is_a_readable_code(steps, place, root):
                signs = {IsItsLabel.READABLE_CODE: 1, IsItsLabel.MISSING: signs[IsItsLabel.MISSING]}
            labels.append(Label(steps, Answer({IsItsLabel.AT_FIRST: 1, **signs})))
    return sorted(labels, key=lambda label: -round(label.answer.margin, 1))


def _texts(holder: Summary, path: Steps) -> Iterator[tuple[Steps, Summary]]:
    for key, place in holder.fields.items():
        is_text = place.types["string"] and set(place.types) <= {
            "string",
            "null",
            "object",
            "integer",
        }
        if key in (ANY, ANY_DEPTH):
            continue
        if is_text and not evidence.temporal_formats(place):
            yield (*path, key), place
        elif place.items and place.items.types["string"] and plain(key) in ("name", "title"):
            yield (*path, key), place.items
        elif len(path) < 2 and len(holder.fields) <= 5 * _MOST_TEXTS:
            yield from _texts(place, (*path, key))


def _share_of_words(place: Summary) -> float:
    if place.readings and place.readings is not readings.ALL:
        return 0
    texts = [text for text in list(place.sample)[:30] if type(text) is str and text]
    if all(_SHORT_CODE.fullmatch(text) for text in texts):
        return 0
    no_words = ValueKind.ADDRESS, ValueKind.RANDOM, ValueKind.NUMBER, ValueKind.CODE
    return share(
        not _NOT_WORDS.fullmatch(text) and (not text.isascii() or kind_of(text) not in no_words)
        for text in texts
    )


def _may_come_first(steps: Steps, wordy: dict[Steps, float], root: Summary) -> bool:
    place = root.fields[steps[0]]
    is_long = place.characters > 150 * place.types["string"]
    is_a_key = lexicon.last_noun(steps[-1]) in lexicon.IDS | lexicon.CODES
    return wordy[steps] > 0.5 and uniqueness(place) > 0.5 and not (is_long or is_a_key)


def _names_its_rows(key: str, place: Summary) -> bool:
    """A `status` that no two rows share makes a table of them. A short `description` is a name."""
    if lexicon.last_noun(key) in lexicon.DESCRIBING:
        return place.characters < 50 * given(place) and uniqueness(place) > 0.9
    return plain(key) in _KINDS and given(place) > 4 and uniqueness(place) == 1


def _is_a_readable_code(steps: Steps, place: Summary, root: Summary) -> bool:
    """Where nothing is called a name, people know a record by such a one, and not by its id."""
    if steps[1:] or plain(steps[0]) not in ("code", "serial", "serialnumber", "symbol"):
        return False
    has_an_id = not lexicon.IDS.isdisjoint(map(plain, root.fields))
    is_readable = usual_kind(map(str, place.sample)) not in (ValueKind.RANDOM, ValueKind.NUMBER)
    return (
        has_an_id
        and is_readable
        and uniqueness(place) > 0.9
        and place.characters < 40 * given(place)
    )


def _signs_of_its_values(place: Summary, root: Summary, wordy: float) -> dict[Question, float]:
    texts = [text for text in islice(place.sample, 30) if type(text) is str]
    sentences = share(text.endswith((".", "。")) and len(text.encode()) > 40 for text in texts)
    return {
        IsItsLabel.SENTENCES: rising(sentences, 0.5, 0.9),
        IsItsLabel.WORDS: rising(wordy, 0.3, 0.7),
        IsItsLabel.NO_WORDS: rising(1 - wordy, 0.7, 1),
        IsItsLabel.NEARLY_UNIQUE: rising(uniqueness(place), 0.3, 0.9) * rising(given(place), 0, 3),
        IsItsLabel.REPEATS: rising(1 - uniqueness(place), 0.7, 0.95),
        IsItsLabel.LONG: rising(place.characters / place.types["string"], 80, 250),
        IsItsLabel.MISSING: rising(1 - given(place) / root.types["object"], 0.05, 0.9),
    }


@lru_cache(maxsize=4096)
def whose_name(key: str) -> str | None:
    """`product` for `product_name`, and for `nome_produto`; `None` if the key is no name."""
    words = nouns(key)
    if words[2:] and words[-1] in _OF_ITSELF:
        words = words[:-1]
    for end in (-1, 0) if words else ():
        if words[end] in lexicon.NAME_WORDS and words[end] != "ad":
            return " ".join(words[:-1] if end else words[1:])
    whole = "".join(words)
    endings = (word for word in lexicon.NAME_WORDS if len(word) > 3 or word > "\u2e7f")
    return next((whole.removesuffix(word) for word in endings if whole.endswith(word)), None)


def _signs_of_its_name(steps: Steps, owner: str, names: ClassNames) -> dict[Question, float]:
    # `dc:title` is a title.
    key = steps[-1].rpartition(":")[2]
    word = plain(key)
    is_its_own = all(plain(step) in lexicon.OWN_OBJECTS | lexicon.WRAPPERS for step in steps[:-1])
    signs: dict[Question, float] = {IsItsLabel.NESTED: 0 if is_its_own else len(steps) - 1}
    whose = whose_name(key)
    if word in lexicon.LABELS:
        # The earlier in that list, the better.
        signs[IsItsLabel.CALLED_A_NAME] = 1 - min(lexicon.LABELS.index(word), 16) / 80
    elif whose is not None and _is_of(whose, owner):
        signs[IsItsLabel.ITS_CLASS_NAME] = 1
    elif whose is not None:
        signs[IsItsLabel.SOME_NAME] = 1
        signs[IsItsLabel.OF_ANOTHER_CLASS] = bool(names.called(whose))
        signs[IsItsLabel.SAYS_WHAT_ELSE] = lexicon.last_noun(whose) in _SOMETHING_ELSE
    elif word and joined(owner).endswith(joined(key)) and len(word.encode()) > 3:
        signs[IsItsLabel.CALLED_AS_ITS_CLASS] = 1
    else:
        signs[IsItsLabel.NEARLY_A_NAME] = word in lexicon.NEARLY_LABELS
        signs[IsItsLabel.OF_ANOTHER_CLASS] = bool(names.called(key))
        is_prose = lexicon.last_noun(key) in lexicon.PROSE - lexicon.NEARLY_LABELS
        signs[IsItsLabel.SAYS_WHAT_ELSE] = lexicon.last_noun(key) in _SOMETHING_ELSE or is_prose / 2
    if not is_its_own:
        # The `name` in a record's `author` is the author's.
        is_anothers = lexicon.last_noun(steps[-2]) in _SOMETHING_ELSE or names.called(steps[-2])
        signs[IsItsLabel.OF_ANOTHER_CLASS] = bool(is_anothers)
    return signs


def _is_of(whose: str, owner: str) -> bool:
    """`product_name` in Product is its own, and so are `c_name` and `public_name`."""
    stem, own = joined(whose), joined(owner)
    if len(stem.encode()) <= 1 or _OF_ITSELF.issuperset(nouns(whose)):
        return True
    is_short_for_it = len(stem) >= 3 and own.startswith(stem[: max(len(stem) - 1, 3)])
    return own.endswith(stem) or (is_short_for_it and stem not in nouns(owner)[:-1])


def _is_a_persons_title(key: str, place: Summary, owner: str, root: Summary) -> bool:
    """`Dr` or `Sales Manager`. A book's title, beside its author's names, does not repeat."""
    if lexicon.last_noun(key) != "title":
        return False
    keys = set(map(plain, root.fields))
    if lexicon.last_noun(owner) in lexicon.PEOPLE:
        return any(
            whose_name(one) is not None and lexicon.last_noun(one) != "title" for one in root.fields
        )
    if not (keys & lexicon.GIVEN_NAMES and keys & lexicon.FAMILY_NAMES):
        return False
    return uniqueness(place) <= 0.5 or not keys.isdisjoint(lexicon.OF_A_PERSON)
