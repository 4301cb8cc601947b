"""Names made from data: words, singulars, class names, file names and near misses."""

import difflib
import hashlib
import itertools
import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from squashage.errors import ConfigError
from squashage.text.late_patterns import late_pattern

_SEPARATORS = re.compile(r"[-_\s]+")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w-]")
DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)

# The first ending that fits decides. English has no shorter rule.
_ENDINGS = [
    (late_pattern(ending + "$", re.IGNORECASE), replacement)
    for ending, replacement in [
        (r"(species|series|news|lens|chaos|cosmos|kudos|\bios|\bdns|\bcors|\bsms|\bgps)", r"\1"),
        (r"((?:phys|mathemat|econom|polit|analyt|genet|athlet|logist|eth|lingu?ist)ics)", r"\1"),
        (r"(alias|atlas|bias|canvas|\bgas)(es)?", r"\1"),
        (r"(pe)ople", r"\1rson"),
        (r"(child)ren", r"\1"),
        (r"^(m|wom)en", r"\1an"),
        (r"^(m|l)ice", r"\1ouse"),
        (r"^(f)eet", r"\1oot"),
        (r"^(t)eeth", r"\1ooth"),
        (r"(criteri|phenomen)a", r"\1on"),
        (r"^(gen)era", r"\1us"),
        (r"^(corp)ora", r"\1us"),
        (r"(ind|vert)ices", r"\1ex"),
        (r"(matr|append)ices", r"\1ix"),
        (r"(analy|diagno|progno|synop|the|cri)ses", r"\1sis"),
        (r"(quiz)zes", r"\1"),
        (r"(kni|wi|^li)ves", r"\1fe"),
        (r"(lea|wol|hal|shel|sel|cal|dwar|thie|^el|loa|scar)ves", r"\1f"),
        (r"(movie|cookie|zombie|calorie|selfie|rookie|prairie|^tie|^pie|^lie|^die)s", r"\1"),
        (r"(cache|niche|headache|avalanche|^axe|posse)s", r"\1"),
        (r"([^aeiou])ies", r"\1y"),
        (r"(stat|bon|vir|camp|cens|foc|^b|corp|radi|nex|gen|syllab|octop)uses", r"\1us"),
        (r"(her|potat|tomat|ech|vet|volcan|torped)oes", r"\1o"),
        (r"(ss|sh|ch|x|zz)es", r"\1"),
        (r"(menu|sku|[cg]pu|guru|uri|api|emoji|wiki|taxi|kpi)s", r"\1"),
        (r"(ss|us|is|^.{1,2}(?<!id)(?<!ad)s)", r"\1"),
        (r"s", ""),
    ]
]
_MAY_BE_PLURAL = re.compile(r"(s|ople|ren|men|ice|eet|eeth|[inr]a)$", re.IGNORECASE)
"""How all of those end. It spares most words the list."""


def words(text: str) -> list[str]:
    return [word for word in _WORD_BREAK.split(text) if word]


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:]


def pascal_case(text: str) -> str:
    """The config's `pascalCase`: only each segment's first character changes."""
    return "".join(map(_capital, _SEPARATORS.split(text)))


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    for ending, replacement in _ENDINGS if _MAY_BE_PLURAL.search(word) else ():
        if ending.search(word):
            return ending.sub(replacement, word)
    return word


@lru_cache(maxsize=4096)
def type_name(text: str) -> str:
    """The singular PascalCase name for the things in a folder, a file or a field."""
    text = class_name(text)
    parts = words(text.lower() if text.isupper() and len(text) > 3 else text)
    return "".join(map(_capital, [*parts[:-1], singular(parts[-1])])) if parts else ""


def ends_in_a_sign(text: str) -> bool:
    """Without theirs, `C++` and `C#` would both be `C`."""
    return re.search(r"\w[+#*]+\Z", text) is not None


def name_key(text: str) -> str:
    """What the spellings of one class's name have in common: `egg-groups` and `EggGroup`."""
    return type_name(text).casefold()


def portable(name: str) -> str:
    """A name from the system as valid text, and the same under a locale that is not UTF-8."""
    if name.isascii():
        return name
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def for_the_system(name: str) -> str:
    """The other way: text as a file's name, in UTF-8 even where the locale knows only ASCII."""
    is_ascii_locale = sys.getfilesystemencoding() == "ascii"
    return os.fsdecode(name.encode(errors="surrogateescape")) if is_ascii_locale else name


def class_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def file_stem(name: str) -> str:
    """A name that is safe as one file's stem on any system, and different for different names."""
    stem = _UNSAFE_IN_FILE_NAME.sub(lambda found: percent_encoded(found[0]), name)
    if not stem or len(stem.encode()) > 120 or DEVICE_NAME.fullmatch(stem):
        return f"{stem[:24]}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return stem


def numbered(name: str, between: str = "") -> Iterator[str]:
    """What to try in turn for a name that may be taken: `price`, `price2`, `price3`."""
    yield name
    yield from (f"{name}{between}{number}" for number in itertools.count(2))


def percent_encoded(text: str) -> str:
    return "".join([f"%{byte:02X}" for byte in text.encode()])


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them."""
    by_folded = {choice.casefold(): choice for choice in sorted(known)}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    if near:
        return f"Did you mean {by_folded[near[0]]!r}?"
    choices = list(by_folded.values())
    more = ", ..." if len(choices) > 20 else "."
    return f"Choose from: {', '.join(choices[:20])}{more}" if choices else "Remove it."


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def few(names: Sequence[str], shown: int) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def with_name_changed(text: str, old: str, new: str) -> str:
    """Where it stands as a word, and not in a pointer or a quoted value."""
    return re.sub(rf"(?<![\w/']){re.escape(old)}(?![\w/'])", lambda _: new, text)


def known_name(typed: str, known: Collection[str], noun: str, place: str = "") -> str:
    """The name that was typed, in whatever letter case."""
    typed = class_name(typed)
    alike = [name for name in known if name.casefold() == typed.casefold()]
    if typed in known or len(alike) == 1:
        return typed if typed in known else alike[0]
    fix = suggestion(typed, known) if known else ""
    raise ConfigError("NAME_UNKNOWN", f"there is no {noun} {typed!r}", place, fix)
