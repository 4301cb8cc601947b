"""Zip archives."""

from squashage.sources.files import InputFile
from squashage.sources.formats.format import Format, Source, inside
from squashage.storage import compression


class Zip(Format):
    endings = (".zip",)
    is_archive = True

    def read(self, source: Source) -> list[InputFile]:
        files = []
        with source.seekable() as whole, compression.zip_archive(whole) as archive:
            for member in archive.infolist():
                # Some Windows programs write backslashes, against the format.
                name = inside(member.filename.replace("\\", "/"))
                if not member.is_dir() and source.wants(name):
                    with archive.open(member) as content:
                        files += source.member(name, content)
        return files
