"""Writing CSV that a spreadsheet shows, and does not run."""

import re

_NUMBER = r"(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?|-INF)"
_FORMULA = re.compile(rf"(?!{_NUMBER}\Z)[=+\-@\t\r]")
_FORMULA_INSIDE = re.compile(rf'(?<=;)(?!{_NUMBER}(?:;|\Z))(?="*[=+\-@])')
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_row(texts: list[str]) -> str:
    """A spreadsheet would run a text that starts like a formula, so that gets a quote in front.

    In many countries it splits at semicolons, and there only the first cell's quotes hold.
    """
    cells = [_FORMULA_INSIDE.sub("'", text) if n else text for n, text in enumerate(texts)]
    cells = [f"'{text}" if _FORMULA.match(text) else text for text in cells]
    cells = ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]
    # An empty line would be no row.
    return (",".join(cells) or '""' * len(cells)) + "\r\n"
