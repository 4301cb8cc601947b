"""The ways in which today's output may differ from a release's: each is a default that was wrong.

A correction takes the stored triples and today's, as tuples of N-Triples terms, and returns those of
each that it accounts for. `CHANGELOG.md` tells users of every one.
"""

import re

from graphs import RDF, RDFS, SH

DERIVED = "<http://www.w3.org/ns/prov#wasDerivedFrom>"
TYPE, LABEL = f"<{RDF}type>", f"<{RDFS}label>"


def about(triples, pattern):
    return {triple for triple in triples if re.search(pattern, triple[0])}


def order_is_kept(old, new):
    """Each new sequence has just the values that the field had before."""
    added = about(new - old, r":seq>$")
    for subject, predicate, node in new - old:
        if predicate.endswith(":seq>"):
            members = {one for one in new if one[0] == node and one[1].startswith(f"<{RDF}_")}
            values = {value for one, _, value in new if one == subject}
            if members and {value for _, _, value in members} <= values:
                added |= {(subject, predicate, node), *members}
    return set(), added


def equal_rows_each_count(old, new):
    copies = about(new - old, r"/record/\w{20}-\d+>$")
    as_the_first = {(re.sub(r"-\d+>$", ">", s), p, o) for s, p, o in copies}
    assert as_the_first <= old
    return as_the_first - new, copies


def records_with_one_id_stay_apart(old, new):
    """The later record gets a subject of its own, and the first takes back its nested nodes."""
    subjects = {triple[0] for triple in old}
    apart = {one for one in about(new, r"/record/\w{20}>$") if one[0] not in subjects}
    said = {triple[1:] for triple in apart if not triple[1].endswith(":seq>")}
    assert said <= {triple[1:] for triple in old}
    moved = {triple for triple in old - new if triple[1:] in said}
    first = {s[:-1] + "#" for s, p, _ in moved if p != DERIVED and "#" not in s}
    renamed = {
        one: now
        for anchor in first
        for one in old - new - moved
        if (now := tuple(re.sub(r"<\S+/record/\w{20}#", anchor, term) for term in one)) in new
    }
    return moved | set(renamed), apart | set(renamed.values())


def an_unmerged_class_has_single_values(old, new):
    return set(), {one for one in about(new - old, "#shape:Ticket/") if one[1] == f"<{SH}maxCount>"}


def dots_between_slashes_are_marked(old, new):
    dotted = {triple for triple in old if "/../" in triple[0]}
    marked = {tuple(term.replace("/../", "/~../") for term in triple) for triple in dotted}
    return (dotted, marked) if marked <= new else (set(), set())


def both_values_of_a_key_are_kept(old, new):
    """The stored schema takes one value there, so less is claimed of that class's fields."""
    value = {one for one in about(new - old, "/Ticket/2>") if one[1].endswith("#status>")}
    fields = r"#(id|name|person|shop_ids|status)>$"
    looser = {one for one in about(new - old, fields) if one[1:] == (TYPE, f"<{RDF}Property>")}
    return about(old - new, fields) if looser else set(), value | looser


def a_nested_label_is_the_records(old, new):
    nested = {one for one in old - new if one[1] == LABEL and "#/" in one[0]}
    texts = {text for _, _, text in nested}
    return nested, {one for one in new - old if one[1] == LABEL and one[2] in texts}


def the_envelope_is_kept(old, new):
    known = {triple[0] for triple in old}
    return set(), {one for one in about(new, r"/source/[^#]+>$") if one[0] not in known}


def secrets_are_left_out(old, new):
    secret = {triple for triple in about(old, r"/source/[^#]+>$") if "made-up" in triple[2]}
    return secret, {(s, p, re.sub(r'\?.*"', '"', o)) for s, p, o in secret} & (new - old)


def no_record_is_derived_from_itself(old, new):
    return {(s, p, o) for s, p, o in old - new if p == DERIVED and s == o}, set()


def more_terms_are_declared(old, new):
    """The ontology declares others' terms and a plugin's, and has shapes for the labels of entities."""
    known = {triple[0] for triple in old}
    kinds = r"/owl#(\w+Property|Class)>|-ns#Property>"
    terms = {s for s, p, o in new if p == TYPE and re.search(kinds, o) and ":seq>" not in s}
    terms |= {triple[0] for triple in about(new, "#shape:")}
    return set(), {triple for triple in new if triple[0] in terms - known}


CORRECTIONS = [
    order_is_kept,
    equal_rows_each_count,
    records_with_one_id_stay_apart,
    an_unmerged_class_has_single_values,
    dots_between_slashes_are_marked,
    both_values_of_a_key_are_kept,
    a_nested_label_is_the_records,
    the_envelope_is_kept,
    secrets_are_left_out,
    no_record_is_derived_from_itself,
    more_terms_are_declared,
]


def corrections_between(old, new):
    """The names of those that were made. Any other difference fails."""
    gone, added, made = old - new, new - old, set()
    for correction in CORRECTIONS:
        its_gone, its_added = correction(old, new)
        if its_gone & gone or its_added & added:
            made.add(correction.__name__)
        gone, added = gone - its_gone, added - its_added
    assert (sorted(gone), sorted(added)) == ([], [])
    return made
