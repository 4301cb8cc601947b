"""Files that are not JSON as a whole, though they look like it: what each is, and the fix."""

import json
import re

from squashage.model.record import Failure

_COMMENTS = rb"(?:\s|//[^\n]*\n|/\*(?s:.){0,2000}?\*/|['\"]use strict['\"];?)*+"
_NAME = rb"[A-Za-z_$][\w$.]*(?:\[['\"][^\]\n]*\])?"
_ASSIGNMENT = (
    rb"(?:export\s+)?(?:(?:var|let|const)\s+)?%b(?:\s*:[^=\n]{1,80})?\s*=|export\s+default" % _NAME
)
_SCRIPT = re.compile(rb"(%b(?:%b))\s*(?=[\[{])" % (_COMMENTS, _ASSIGNMENT))
_CALLBACK = re.compile(rb"(%b%b\s*\()\s*(?=[\[{])" % (_COMMENTS, _NAME))
_GUARD = re.compile(rb"(\)\]\}',?|while\s*\(1\);|for\s*\(;;\);)\s*(?=[\[{])")
_LEADS = [
    (_SCRIPT, "a script that assigns its data", ", and any ; or code after the last bracket"),
    (_CALLBACK, "JSONP, a call of a function", ", and the ) or ); after the last bracket"),
    (_GUARD, "JSON behind a guard against running it as a script", ""),
]
_LONGEST_QUOTED = 60


def other_language(head: bytes, *, is_json_lines: bool) -> Failure | None:
    """Why a file that starts like this cannot be read at all. The failure has no text yet."""
    encoding = json.detect_encoding(head)
    if not encoding.startswith("utf-8"):
        message = f"the file looks like {encoding.upper()}. Save it as UTF-8."
        return Failure("parse", "JSON_NOT_UTF8", message)
    for pattern, what, also in _LEADS:
        found = pattern.match(head)
        if found is None:
            continue
        # Among JSON Lines, `state={"a":1}` is one bad line. `x = [` at a line's end is not.
        if is_json_lines and head[found.end() + 1 :].split(b"\n", 1)[0].strip():
            continue
        lead = " ".join(found[1].decode(errors="replace").split())
        if len(lead) > _LONGEST_QUOTED:
            lead = "…" + lead[-_LONGEST_QUOTED:]
        message = f"this is {what}, and not JSON. Remove `{lead}` from its start{also}."
        return Failure("parse", "JSON_IN_SCRIPT", message)
    return None
