"""Identities, refinements and schemas for new classes. Those of earlier classes are only read."""

from collections.abc import Collection, Sequence
from typing import Any

from squashage.config.checking import convert
from squashage.config.model import ClassPolicy
from squashage.editing.additions import Additions
from squashage.editing.project import Project
from squashage.model.values import pretty
from squashage.schemas import keywords
from squashage.survey.doubts.asking import Taken
from squashage.survey.doubts.gathering import add_class_guesses
from squashage.survey.findings import Findings
from squashage.survey.identities import (
    choose_identities,
    policy_of,
    weigh_identities,
    within_parents,
)
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile


def stored_identities(project: Project, profile: Profile) -> dict[str, Key | None]:
    """The key that each class's policy names, if the profile has that."""
    catalogue, shared = project.catalogue(), project.settings.config.subject_iri
    views, identities = catalogue.views(), {}
    for name in profile.roots:
        own = None
        if described := catalogue.classes.get(name):
            schema = catalogue.bundle.documents[described.document]
            own = views.of([schema]).annotation(keywords.SUBJECT)
        policy = shared if own is None else convert(own, ClassPolicy, name)
        identities[name] = _key_at(profile, name, policy.pointer)
    return identities


def _key_at(profile: Profile, name: str, pointer: str | list[str] | None) -> Key | None:
    return next(
        (key for key in profile.keys[name] if key.pointer == pointer and key.is_whole), None
    )


class NewClasses:
    """Some classes of a profile, which the project did not know."""

    def __init__(
        self, project: Project, profile: Profile, links: Sequence[Candidate], told: Additions
    ) -> None:
        self._project = project
        self._profile = profile
        self._links = links
        self._told = told
        self._keys = weigh_identities(profile, links)
        self._found = Findings({})
        self.identities: dict[str, Key | None] = {}
        """Of every class, old or new."""

    def add(self, names: Collection[str], changed: Collection[str] = ()) -> None:
        """The `changed` classes only get new drafts."""
        project, profile = self._project, self._profile
        if names or changed:
            project.draft_anew({name: profile.roots[name] for name in sorted({*names, *changed})})
        # The user may have written a refinement for it already.
        unwritten = [name for name in sorted(names) if not project.has_refinement(name)]
        self.identities = stored_identities(project, profile) | dict.fromkeys(unwritten)
        guessed = choose_identities(profile, self._keys)
        local = within_parents(profile, guessed, self._links)
        policies = {
            name: local.get(name) or self._policy(name, guessed[name]) for name in unwritten
        }
        self._found.note_refinements(profile, self._links, self.identities)
        for name, policy in policies.items():
            own = {} if policy is None else {"subjectIriPolicy": policy}
            project.start_refinement(name, pretty(self._found.refinements[name] | own))
        for name in sorted(names):
            fields = " + ".join(self._taken([name]).identity(name)) or "its content"
            records = profile.roots[name].types["object"]
            self._told.added.append(
                ("class", f"{name} ({records:,}), with its identity from {fields}")
            )

    def add_doubts(self, names: Collection[str]) -> None:
        guesses, taken = self._project.guesses, self._taken(names)
        add_class_guesses(
            guesses, names, self._profile, self._keys, taken, self._found, self._links
        )

    def _taken(self, names: Collection[str]) -> Taken:
        refinements = {name: self._project.refinement(name).value for name in names}
        return Taken(self._project.config.get("subjectIri") or {}, refinements)

    def _policy(self, name: str, key: Key | None) -> dict[str, Any] | None:
        """`None` for the config's own, which comes first: links may have minted IRIs by it."""
        shared = self._project.settings.config.subject_iri
        usual = _key_at(self._profile, name, shared.pointer)
        if usual and not (shared.scope == "class" or usual.kind is KeyKind.ADDRESS):
            usual = None
        if usual and usual.is_unique and usual.present == usual.records:
            key = usual
        if key and not self._can_keep_apart(key):
            self._told.left_alone.append(
                f"{name} is not identified by {key.pointer}: different records share a value "
                "there, and to keep them apart would change earlier IRIs. To use it anyway, set "
                "subjectIriPolicy in its refinement."
            )
            key = None
        self.identities[name] = key
        if key is None:
            return {} if shared.pointer else None
        return None if key is usual else policy_of(key, self._links)

    def _can_keep_apart(self, key: Key) -> bool:
        """Whether no record would merge with another, or take an earlier one's subject."""
        store, known = self._profile.store, list(filter(None, self.identities.values()))
        addresses = [one.column for one in known if one.kind is KeyKind.ADDRESS]
        if key.kind is KeyKind.ADDRESS:
            # A URL is not scoped by its class, so it may be an earlier record's subject.
            among_themselves = store.clashes(addresses) + key.clashes
            if store.clashes([*addresses, key.column]) > among_themselves:
                return False
        return not key.clashes or self._project.settings.config.subject_iri.on_collision != "merge"
