"""Every place in a project that names a class."""

import re
from collections.abc import Iterator
from typing import Any

from squashage.config.section import as_list
from squashage.editing.document import Document
from squashage.editing.link_rules import Keys, LinkRules
from squashage.editing.project import Project
from squashage.rdf.iris import escape_name
from squashage.text.names import numbered, with_name_changed

RECLASS = ("classification", "reclass")
_BY_CLASS = (
    ("graphs",),
    ("ontology", "classes"),
    ("classification", "ontology", "classes"),
    ("classification", "ontologyClassifier", "classes"),
)
_NAME_FROM_DATA = ("discriminator", "shaclShape", "propertyFingerprint", "reclass")


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*keys, key))
    else:
        yield keys, value


def other_classes(project: Project) -> dict[str, list[tuple[Document, Keys]]]:
    """The classes that refinements name, such as those of entities, with where they do."""
    found: dict[str, list[tuple[Document, Keys]]] = {}
    for document in map(project.refinement, project.classes):
        for keys, value in leaves(document.value):
            is_a_type = keys[0] == "add" and document.get(*keys[:2], "predicate") == "rdf:type"
            if (
                (keys[0] in ("entities", "tree") and keys[-1] == "class")
                or (keys[0] == "skolemSubject" and keys[2:] == ("type",))
                or keys[0] in ("parents", "range", "arrayEnumIri")
                or (is_a_type and keys[-1] == "iri")
            ):
                found.setdefault(value.removeprefix("vocab:"), []).append((document, keys))
    return found


def give_records_to(project: Project, old: str, new: str) -> None:
    """In the config and in the other refinements. Its own files are the caller's to see to."""
    config = project.config
    if old in project.classes:
        _reclassify(project, old, new)
    LinkRules(config).replace_class(old, [new])
    for section in _BY_CLASS:
        if (value := config.get(*section, old)) is None:
            continue
        if config.get(*section, new) is None:
            config.put((*section, new), value)
        # The classifiers' own map must go on knowing the name that they give.
        if section[0] != "classification" or not config.get(*RECLASS):
            config.remove((*section, old))
    iris = {
        start + escape_name(old): start + escape_name(new)
        for start in ("vocab:", project.stored.vocabulary)
    }
    for keys, value in leaves(config.get("enrichment"), ("enrichment",)):
        if "linkAgainst" in keys and value in iris:
            config.put(keys, iris[value])
    for document, keys in other_classes(project).get(old, ()):
        document.put(keys, iris.get(document.get(*keys), new))
    config.change_evidence(lambda text: with_name_changed(text, old, new))


def _reclassify(project: Project, old: str, new: str) -> None:
    """The classifiers' own lines are changed if they are all that gives or reads the name."""
    config = project.config
    said = list(leaves(config.get("classification"), ("classification",)))
    lines = [keys for keys, value in said if keys[-1] == "className" and value == old]
    regexes = [value for keys, value in leaves(config.value) if keys[-1] == "match"]
    is_in_the_data = (
        any(config.get("classification", key) for key in _NAME_FROM_DATA)
        or any(re.search(r"\(\?P?<class>", regex or "") for regex in regexes)
        or any("classFrom" in rule.said for rule in LinkRules(config).all())
        or bool(as_list(config.get("plugins")))
    )
    if is_in_the_data or not lines:
        config.add_items(RECLASS, [{"class": old, "to": new}])
        return
    for keys in lines:
        config.put(keys, new)


def name_for_a_classifier(project: Project, name: str) -> str:
    """What a new line must say to give this class. An earlier edit may have redirected it."""
    taken = {step["class"] for step in project.config.get(*RECLASS) or ()}
    if name not in taken:
        return name
    free = next(one for one in numbered(name) if one not in taken)
    project.config.add_items(RECLASS, [{"class": free, "to": name}])
    return free


def forget(project: Project, name: str) -> None:
    """A class that has no records any more."""
    LinkRules(project.config).replace_class(name, [])
    project.config.remove(("graphs", name))
    project.remove_class(name)
    for document, keys in reversed(other_classes(project).get(name, ())):
        if keys[0] == "parents":
            document.remove(keys, with_holder=True)
