"""Globs and regexes that fit some of a dump's files, next month's like them, and no others."""

from collections.abc import Sequence

from squashage.sources.files import InputFile
from squashage.sources.globs import is_selected
from squashage.survey.layouts.paths import FileGroup
from squashage.survey.layouts.segments import escaped_for_glob
from squashage.text.regexes import Regex, literal


class FileNames:
    """Those of the whole dump."""

    def __init__(self, files: Sequence[InputFile]) -> None:
        self._names = {file.name for file in files}

    def others(self, group: FileGroup) -> set[str]:
        return self._names - {file.name for file in group.files}

    def globs(self, group: FileGroup) -> list[str]:
        globs = group.globs
        if any(is_selected(name, globs) for name in self.others(group)):
            return ["/" + escaped_for_glob(file.name) for file in group.files]
        return globs

    def regex(self, group: FileGroup) -> str:
        regex = f"^{'/'.join(segment.regex for segment in group.segments)}$"
        if any(map(Regex(regex).search, self.others(group))):
            return f"^(?:{'|'.join(literal(file.name) for file in group.files)})$"
        return regex
