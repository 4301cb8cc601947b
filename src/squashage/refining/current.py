"""The schemas that a build uses: the finals, as `refine` would write them now."""

from pathlib import Path

from squashage.config.settings import Settings
from squashage.errors import ConfigError, placed
from squashage.refining import folder as files
from squashage.refining.refinement import digest_of, refine
from squashage.schemas import keywords
from squashage.schemas.bundle import Source, read_source
from squashage.schemas.catalogue import (
    EXTRACTED,
    Catalogue,
    extracted_files,
    listed_files,
)

_GUESSED_UNORDERED = f'"{keywords.ORDERED}": false'.encode()


def load_catalogue(settings: Settings) -> Catalogue:
    """Nothing is written. Finals that are out of date are made anew in memory."""
    folder = files.SchemaFolder.of(settings)
    sources, warnings = current_sources(settings)
    catalogue = catalogue_of(sources)
    known = [files.draft_of(path.name) for path in sources if _is_final(path, sources, folder)]
    unused = files.unused_refinements(folder, known)
    catalogue.warnings = warnings + [f"{file}: {message}" for file, message in unused]
    return catalogue


def current_sources(settings: Settings) -> tuple[dict[Path, Source], list[str]]:
    """Each schema by its file, and the warnings of the refinements that were applied anew."""
    folder = files.SchemaFolder.of(settings)
    listed = [path for path in listed_files(settings) if path.parent.name not in EXTRACTED]
    shared = extracted_files([path.parent for path in listed] + [folder.finals] * bool(listed))
    sources = {path: read_source(path) for path in [*listed, *shared]}
    if _is_out_of_date(sources, folder, takes_all=not settings.config.ontology.schemas):
        return sources, _refine_anew(sources, settings, folder)
    return sources, []


def catalogue_of(sources: dict[Path, Source]) -> Catalogue:
    return Catalogue.of(
        [source for path, source in sources.items() if path.parent.name not in EXTRACTED],
        [source for path, source in sources.items() if path.parent.name in EXTRACTED],
    )


def _is_final(path: Path, sources: dict[Path, Source], folder: files.SchemaFolder) -> bool:
    """Of a class, and written by `refine`."""
    return path.parent == folder.finals and keywords.CLASS in sources[path].schema


def _is_out_of_date(
    sources: dict[Path, Source], folder: files.SchemaFolder, *, takes_all: bool
) -> bool:
    drafts = list(folder.draft_files())
    finals = {files.draft_of(p.name): sources[p] for p in sources if _is_final(p, sources, folder)}
    changed = [
        draft
        for draft, final in finals.items()
        if final.schema.get(keywords.REFINEMENT) != digest_of(folder.read_refinement(draft) or {})
    ]
    # Finals may be shipped without the refinements that they came from.
    if changed and not folder.refinements.is_dir():
        return False
    for draft in sorted(set(changed) - set(drafts)):
        cause = f"it has changed, and {draft} is not there to apply it to"
        place, fix = (
            str(folder.refinements / files.refinement_of(draft)),
            "Run 'squashage bootstrap'.",
        )
        raise ConfigError("REFINEMENT_NOT_APPLIED", cause, place, fix)
    never_applied = takes_all and any(
        folder.finals / files.final_of(draft) not in sources
        and folder.read_refinement(draft) is not None
        for draft in drafts
    )
    # Stored drafts may call an array unordered. That is only for a refinement to say.
    has_guesses = bool(finals) and any(
        _GUESSED_UNORDERED in (folder.drafts / draft).read_bytes() for draft in drafts
    )
    return bool(changed) or never_applied or has_guesses


def _refine_anew(
    sources: dict[Path, Source], settings: Settings, folder: files.SchemaFolder
) -> list[str]:
    """Returns the refinements' warnings."""
    drafts, by_hand = folder.read_drafts(), folder.hand_written()
    around = files.surroundings(drafts, settings.prefixes, list(by_hand.values()))
    warnings = []
    for name, draft in drafts.items():
        path, final = folder.finals / files.final_of(name), draft
        is_listed = (
            path in sources or files.is_extracted(name) or not settings.config.ontology.schemas
        )
        if files.final_of(name) in by_hand or not is_listed:
            continue
        if not files.is_extracted(name):
            with placed(str(folder.refinements / files.refinement_of(name))):
                final, said = refine(draft, folder.read_refinement(name) or {}, around)
            warnings += [f"{files.refinement_of(name)}: {warning.message}" for warning in said]
        sources[path] = Source(final, str(path), path)
    return warnings
