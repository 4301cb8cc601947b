"""Identities, refinements and schemas for new classes. Those of earlier classes are only read."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from squashage.config.checking import convert
from squashage.config.model import SubjectPolicy
from squashage.editing.earlier import Earlier
from squashage.editing.growing_config import GrowingConfig
from squashage.model.values import pretty
from squashage.refining import folder as files
from squashage.refining.refinement import parse_refinement, refine
from squashage.schemas import induction, keywords
from squashage.schemas.catalogue import Catalogue
from squashage.survey.findings import Findings
from squashage.survey.identities import choose_identities, in_words, policy_of, within_parents
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile


class NewClasses:
    """The classes of a profile that the config did not know."""

    def __init__(
        self,
        config: GrowingConfig,
        earlier: Earlier,
        folder: files.SchemaFolder,
        profile: Profile,
    ) -> None:
        self._config = config
        self._earlier = earlier
        self._folder = folder
        self._profile = profile
        self._stems = induction.class_stems(sorted(profile.roots.keys() - earlier.classes))
        self._policies: dict[str, dict[str, Any]] = {}
        """Of those that cannot go by the config's `subjectIri`."""
        self.identities: dict[str, Key | None] = {}
        """Of every class, old or new."""

    def choose_identities(self, catalogue: Catalogue, links: Sequence[Candidate]) -> None:
        shared = self._config.settings.config.subject_iri
        views = catalogue.views()
        for name in sorted(self._profile.roots.keys() - self._stems.keys()):
            own = None
            if described := catalogue.classes.get(name):
                schema = catalogue.bundle.documents[described.document]
                own = views.of([schema]).annotation(keywords.SUBJECT)
            policy = shared if own is None else convert(own, SubjectPolicy, name)
            self.identities[name] = self._key_at(name, policy.pointer)
        guessed = choose_identities(self._profile, links)
        local = within_parents(self._profile, guessed, links)
        for name, stem in self._stems.items():
            written = self._folder.read_refinement(stem + induction.DRAFT_ENDING)
            if written is not None:
                pointer = written.get("subjectIriPolicy", shared).pointer
                self.identities[name] = self._key_at(name, pointer)
            elif name in local:
                self._policies[name], self.identities[name] = local[name], None
                pointer = in_words(local[name])
            else:
                pointer = self._choose_identity(name, guessed[name], links)
            records = self._profile.roots[name].types["object"]
            said = f"{name} ({records:,}), with its identity from {pointer or 'its content'}"
            self._config.added.append(("class", said))

    def _key_at(self, name: str, pointer: str | list[str] | None) -> Key | None:
        return next(
            (key for key in self._profile.keys[name] if key.pointer == pointer and key.is_whole),
            None,
        )

    def _choose_identity(
        self, name: str, key: Key | None, links: Sequence[Candidate]
    ) -> str | None:
        """Returns its fields. The config's own comes first: links may have minted IRIs by it."""
        shared = self._config.settings.config.subject_iri
        usual = self._key_at(name, shared.pointer)
        if usual and not (shared.scope == "class" or usual.kind is KeyKind.ADDRESS):
            usual = None
        if usual and usual.is_unique and usual.present == usual.records:
            key = usual
        if key and not self._can_keep_apart(key):
            self._config.left_alone.append(
                f"{name} is not identified by {key.pointer}: different records share a value "
                "there, and to keep them apart would change earlier IRIs. To use it anyway, set "
                "subjectIriPolicy in its refinement."
            )
            key = None
        self.identities[name] = key
        if key is None and shared.pointer:
            self._policies[name] = {}
        elif key is not None and key is not usual:
            self._policies[name] = policy_of(key, links)
        return in_words(policy_of(key, links)) if key else None

    def _can_keep_apart(self, key: Key) -> bool:
        """Whether no record would merge with another, or take an earlier one's subject."""
        store, known = self._profile.store, list(filter(None, self.identities.values()))
        addresses = [one.column for one in known if one.kind is KeyKind.ADDRESS]
        if key.kind is KeyKind.ADDRESS:
            # A URL is not scoped by its class, so it may be an earlier record's subject.
            among_themselves = store.clashes(addresses) + key.clashes
            if store.clashes([*addresses, key.column]) > among_themselves:
                return False
        return not key.clashes or self._config.settings.config.subject_iri.on_collision != "merge"

    def files(self, links: Sequence[Candidate]) -> dict[Path, bytes]:
        """Drafts, refinements and finals. The classes' finals, which make them known, come last."""
        if not self._stems:
            return {}
        settings, folder = self._config.settings, self._folder
        found = Findings({})
        found.note_refinements(self._profile, links, self.identities)
        for name, policy in self._policies.items():
            found.refinements[name]["subjectIriPolicy"] = policy
        taken = [path.name.partition(".")[0] for path in folder.earlier_files()]
        roots = {name: self._profile.roots[name] for name in self._stems}
        drafts = induction.induce(roots, settings.vocabulary, taken)
        around = files.surroundings(drafts, settings.prefixes, sorted(self._earlier.classes))
        made = {folder.drafts / name: pretty(draft, sort=True) for name, draft in drafts.items()}
        for name in filter(files.is_extracted, drafts):
            made[folder.finals / files.final_of(name)] = made[folder.drafts / name]
        for name, stem in self._stems.items():
            draft = stem + induction.DRAFT_ENDING
            starter: dict[str, Any] = found.refinements[name]
            refinement = folder.read_refinement(draft)
            if refinement is None:
                refinement = parse_refinement(starter, name)
            final = folder.finals / files.final_of(draft)
            made[folder.refinements / files.refinement_of(draft)] = pretty(starter)
            made[final] = pretty(refine(drafts[draft], refinement, around)[0], sort=True)
            self._list_in_config(final)
        # A draft with no final is left over from `induce`, and is nobody's work.
        own = {folder.drafts / (stem + induction.DRAFT_ENDING) for stem in self._stems.values()}
        return {path: content for path, content in made.items() if path in own or not path.exists()}

    def _list_in_config(self, final: Path) -> None:
        settings = self._config.settings
        entries = settings.config.ontology.schemas
        patterns = [entry if isinstance(entry, str) else entry.schema_path for entry in entries]
        if patterns and not any(fnmatchcase(str(final), str(settings.path(p))) for p in patterns):
            relative = Path(os.path.relpath(final, settings.folder)).as_posix()
            self._config.add_items(("ontology", "schemas"), [relative])
