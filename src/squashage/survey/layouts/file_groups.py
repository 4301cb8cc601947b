"""Which files belong together. The folder tree is divided from the top, a level at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from squashage.sources.files import InputFile
from squashage.sources.formats import stem_of
from squashage.sources.globs import is_selected
from squashage.survey import lexicon
from squashage.survey.layouts.clusters import Cluster, clusters_of
from squashage.survey.layouts.families import NUMBERING, families_of
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.layouts.paths import Exactness, FileGroup, Segment
from squashage.survey.layouts.segments import escaped_for_glob, segments_of
from squashage.survey.likeness import spread
from squashage.text.regexes import literal


def group_files(files: Sequence[InputFile], reader: Outlines) -> list[FileGroup]:
    tables: dict[str, list[InputFile]] = defaultdict(list)
    others: list[InputFile] = []
    for file in files:
        declared = file.rows and file.rows.declared
        if file.size:
            (tables[declared.name] if declared else others).append(file)
    groups = list(_divide(others, (), reader)) if others else []
    return groups + [_of_databases(name, own) for name, own in tables.items()]


def _of_databases(table: str, files: list[InputFile]) -> FileGroup:
    """A table is a class, however like another it is. It may be in several databases."""
    databases = sorted({file.name.rpartition("/")[0] for file in files})
    names, name = "|".join(map(literal, databases)), files[0].name.rpartition("/")[2]
    globs = tuple(map(escaped_for_glob, databases))
    above = Segment(f"(?:{names})" if databases[1:] else names, globs, Exactness.ONE_NAME)
    own = Segment(literal(name), (escaped_for_glob(name),), Exactness.ONE_NAME, table)
    return FileGroup((above._replace(tells_apart=bool(databases[1:])), own), files, False, False)


def _divide(
    files: list[InputFile], above: tuple[Segment, ...], reader: Outlines
) -> Iterator[FileGroup]:
    families = families_of(files, len(above))
    folders = list(segments_of(clusters_of([one for one in families if one.is_folder], reader)))
    leaves = list(segments_of(clusters_of([one for one in families if not one.is_folder], reader)))
    for segment, cluster in folders:
        level = segment._replace(tells_apart=_are_named_folders(cluster))
        yield from _divide(_files_of(cluster), (*above, level), reader)
    varying = [segment for segment, _ in folders + leaves if segment.exactness < Exactness.ONE_NAME]
    for segment, cluster in leaves:
        own = _files_of(cluster)
        is_beside_many = len(files) > 5 * len(own) or varying not in ([], [segment])
        is_listing = is_beside_many and lexicon.plain(segment.name) in lexicon.LISTINGS
        yield FileGroup((*above, segment), own, is_listing, _are_named(cluster))


def _files_of(cluster: Cluster) -> list[InputFile]:
    return [file for family in cluster for file in family.files]


def _are_named(cluster: Cluster) -> bool:
    """`north.json` and `2023.json` are. `page-1.json` and `3.json` are only counted."""
    family = cluster[0]
    if len(cluster) > 1:
        return True
    if len(family.members) < 2 or family.name.strip("-_. "):
        return False
    numbers = [NUMBERING.findall(stem_of(name)) for name in family.members]
    most = 2 * len(numbers)
    return not all(
        len(found) == 1 and found[0].isdigit() and int(found[0]) <= most for found in numbers
    )


def _are_named_folders(cluster: Cluster) -> bool:
    """`ann/`, `7/` and `year=2023/` say whose the records are. `batch-1/` does not."""
    family, *others = cluster
    is_a_batch = lexicon.joined(family.name) in lexicon.SAYS_NOTHING
    return bool(others) or (len(family.members) > 1 and not is_a_batch)


def globs_of(own: Sequence[FileGroup], every: Sequence[FileGroup]) -> list[str]:
    """Globs that select the files of these groups, and no others."""
    mine = set(own)
    others = [group for group in every if group not in mine]
    if len(own) > 20 and len(others) < len(own) // 2:
        theirs = globs_of(others, every)
        if not any(glob.startswith("!") for glob in theirs):
            return [f"!{glob}" for glob in theirs]
    globs = [glob for group in own for glob in group.globs]
    loose = [glob for glob in globs if "*" in glob]
    own_names = [file.name for group in own for file in spread(group.files, 50)]
    for group in others if loose else ():
        if not any(is_selected(file.name, loose) for file in spread(group.files, 50)):
            continue
        excluded = group.globs
        if any(is_selected(name, excluded) for name in own_names):
            caught = [file.name for file in group.files if is_selected(file.name, loose)]
            excluded = ["/" + escaped_for_glob(name) for name in caught]
        globs += [f"!{glob}" for glob in excluded]
    return globs
