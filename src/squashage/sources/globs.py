"""Globs, as `include`, `exclude` and a table's `files` have them."""

import re
from collections.abc import Sequence
from functools import cache

from squashage.errors import InputError


@cache
def glob_regex(pattern: str) -> re.Pattern[str]:
    def translate(token: re.Match[str]) -> str:
        text = token[0]
        if len(text) > 2 and text[0] == "[":
            members = re.sub(r"[\\\[&|~^]", r"\\\g<0>", text[1:-1])
            return "[^" + members[1:] + "]" if members[0] == "!" else f"[{members}]"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(text, re.escape(text))

    try:
        return re.compile(re.sub(r"\*\*/?|\[!?[^\]!][^\]]*\]|.", translate, pattern), re.DOTALL)
    except re.error as error:
        raise InputError("GLOB_INVALID", error.msg, pattern, "Mend the glob.") from None


def matches(name: str, globs: Sequence[str]) -> bool:
    """As in .gitignore: a glob with no slash fits at any depth, and a folder's fits its files."""
    for glob in globs:
        bare = glob.removeprefix("./").strip("/")
        anchored = bare if "/" in glob.rstrip("/") else f"**/{bare}"
        if glob_regex(anchored).fullmatch(name) or glob_regex(f"{anchored}/**").fullmatch(name):
            return True
    return False


def is_selected(name: str, globs: Sequence[str]) -> bool:
    """`matches`, where a glob that starts with `!` rules files out, and no glob means all."""
    wanted = [glob for glob in globs if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")]
    return (not wanted or matches(name, wanted)) and not matches(name, unwanted)
