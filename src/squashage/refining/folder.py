"""The `schemas/` folder: drafts, refinements and finals, on disk or only in memory."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from squashage.config import jsonc
from squashage.config.settings import Settings
from squashage.operations.refiner import Surroundings
from squashage.refining.refinement import Refinement, parse_refinement
from squashage.schemas import keywords
from squashage.schemas.bundle import read_source
from squashage.schemas.catalogue import EXTRACTED, FINAL_ENDING
from squashage.schemas.induction import DRAFT_ENDING
from squashage.schemas.keywords import Schema
from squashage.text.names import suggestion

REFINEMENT_ENDING = ".refine.json"
FINGERPRINTS = "fingerprints.json"
GUESSES = "guesses.json"


def is_extracted(draft: str) -> bool:
    return "/" in draft


def final_of(draft: str) -> str:
    return draft.removesuffix(DRAFT_ENDING) + FINAL_ENDING


def draft_of(final: str) -> str:
    return final.removesuffix(FINAL_ENDING) + DRAFT_ENDING


def refinement_of(draft: str) -> str:
    return draft.removesuffix(DRAFT_ENDING) + REFINEMENT_ENDING


def surroundings(
    drafts: Mapping[str, Schema], prefixes: Mapping[str, str], more_classes: list[str]
) -> Surroundings:
    shared = {s["$id"]: s for path, s in drafts.items() if is_extracted(path) and "$id" in s}
    classes = [str(s.get("title")) for path, s in drafts.items() if not is_extracted(path)]
    return Surroundings(shared, classes + more_classes, prefixes)


class SchemaFolder(msgspec.Struct, frozen=True):
    drafts: Path
    refinements: Path
    finals: Path

    @classmethod
    def of(cls, settings: Settings, base: Path | None = None) -> "SchemaFolder":
        paths, base = settings.config.schema_paths, base or settings.folder
        return cls(base / paths.inferred, base / paths.refinements, base / paths.finals)

    def draft_files(self) -> Iterator[str]:
        for folder in ("", *[f"{kind}/" for kind in EXTRACTED]):
            found = (self.drafts / folder).glob(f"*{DRAFT_ENDING}")
            yield from sorted(folder + path.name for path in found)

    def read_drafts(self) -> dict[str, Schema]:
        drafts = {name: read_source(self.drafts / name).schema for name in self.draft_files()}
        for inner in (inner for draft in drafts.values() for inner in keywords.all_schemas(draft)):
            if inner.get(keywords.ORDERED) is False:
                del inner[keywords.ORDERED]
        return drafts

    def refinement_files(self) -> list[str]:
        return sorted(path.name for path in self.refinements.glob(f"*{REFINEMENT_ENDING}"))

    def read_refinement(self, draft: str) -> Refinement | None:
        path = self.refinements / refinement_of(draft)
        return parse_refinement(jsonc.read(path), str(path)) if path.is_file() else None

    def read_final(self, draft: str) -> Schema:
        """Empty if there is none yet."""
        path = self.finals / final_of(draft)
        return read_source(path).schema if path.is_file() else {}

    def hand_written(self) -> dict[str, str]:
        """The class of each final that `refine` did not write, by its file's name."""
        finals = {p.name: read_source(p).schema for p in self.finals.glob(f"*{FINAL_ENDING}")}
        return {
            name: str(schema.get("title") or name.removesuffix(FINAL_ENDING))
            for name, schema in sorted(finals.items())
            if keywords.CLASS not in schema
        }

    def earlier_files(self) -> list[Path]:
        """All that an earlier `init`, `induce` or `refine` may have left, and refinements."""
        finals = [self.finals, *[self.finals / kind for kind in EXTRACTED]]
        return [
            *[self.refinements / name for name in self.refinement_files()],
            *[path for folder in finals for path in sorted(folder.glob(f"*{FINAL_ENDING}"))],
            *[self.drafts / name for name in self.draft_files()],
            *self.finals.glob(FINGERPRINTS),
            *self.finals.glob(GUESSES),
        ]


def unused_refinements(folder: SchemaFolder, drafts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each file that belongs to none of these drafts, with what to say of it."""
    expected = [refinement_of(name) for name in drafts if not is_extracted(name)]
    for name in sorted(set(folder.refinement_files()) - set(expected)):
        hint = suggestion(name, expected) if expected else "Run 'squashage bootstrap'."
        yield name, f"no induced class has this name, so it was not applied. {hint}"
