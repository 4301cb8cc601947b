"""How much the name of a file, a folder or an array says of the records in it."""

from enum import IntEnum

from squashage.survey import lexicon


class Says(IntEnum):
    """How much a name says of what the records are."""

    NOTHING = 0
    LITTLE = 1
    """`items`, or the name of the whole dump."""
    SOMETHING = 2
    """`person`, or `world-cup`: it may be the class, or only the topic."""
    THE_CLASS = 3
    """`invoices`."""


def how_much_says(text: str) -> Says:
    # Counted in bytes, since one or two Chinese characters are a whole word.
    nouns = [noun for noun in lexicon.nouns(text) if len(noun.encode()) > 1]
    if len("".join(nouns).encode()) < 3 or all(noun in lexicon.SAYS_NOTHING for noun in nouns):
        # A table may well be called `pages` or `samples`, though one file is a page or a sample.
        is_a_table = lexicon.is_plural(text) and lexicon.CONTAINERS.isdisjoint(nouns[-1:])
        return Says.THE_CLASS if is_a_table and nouns else Says.NOTHING
    if len(nouns) == 1 and nouns[0] in lexicon.VAGUE:
        return Says.LITTLE
    return Says.THE_CLASS if lexicon.is_plural(text) else Says.SOMETHING
