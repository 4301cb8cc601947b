"""Our own regexes, where most runs never use them. Compiling them all would slow every start."""

import re
from typing import Any, AnyStr, cast


class _LatePattern:
    """Stands in for a compiled pattern. After its first use, a method is the pattern's own."""

    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __reduce__(self) -> tuple[Any, ...]:
        return _LatePattern, (self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def late_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _LatePattern(source, flags))
