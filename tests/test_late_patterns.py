"""Regexes that are compiled when they are first used."""

import copy
import re

from squashage.text.late_patterns import late_pattern


def test_a_pattern_is_compiled_once_and_not_before_it_is_used(monkeypatch):
    compiled, real = [], re.compile
    monkeypatch.setattr(re, "compile", lambda *given: compiled.append(given) or real(*given))
    pattern = late_pattern("a+", re.IGNORECASE)
    assert compiled == []
    assert [pattern.sub("-", text) for text in ("bAab", "ba")] == ["b-b", "b-"]
    assert compiled == [("a+", re.IGNORECASE)]


def test_a_pattern_can_be_copied_as_a_compiled_one_can():
    assert copy.deepcopy(late_pattern("a+", re.IGNORECASE)).findall("bAab") == ["Aa"]
