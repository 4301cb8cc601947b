"""Answering a query. This runs in a process of its own: see `process.py`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import QueryBoolean, QueryTriples, Store

from squashage.graphs.graph_files import address_of, opened
from squashage.graphs.long_terms import is_too_long
from squashage.querying.datasets import dataset_for
from squashage.querying.derived_types import about_derived_types, watched
from squashage.querying.disk_store import Kept, store_faults
from squashage.querying.failures import about_failures, about_variables
from squashage.querying.missing_terms import MissingTerms
from squashage.querying.outline import Outline
from squashage.querying.refusals import check_grouping, invalid, refusal
from squashage.querying.remarks import Remark
from squashage.querying.results import Form, render
from squashage.querying.rewriting import Rewriting
from squashage.querying.tokens import UnreadableError

_MOST_REMARKS = 8
_SERVICE = re.compile("(?<=servic)e", re.IGNORECASE)


class Question(NamedTuple):
    text: str
    prefixes: Mapping[str, str]
    """Of the graph's run."""
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()

    @property
    def known_prefixes(self) -> dict[str, str]:
        shorthand = {"": self.prefixes["vocab"]} if "vocab" in self.prefixes else {}
        return shorthand | dict(self.prefixes)


class Answer(NamedTuple):
    content: Any
    remarks: list[Remark]


def check(question: Question) -> Form:
    """An empty store finds a fault before a large graph is loaded for nothing."""
    text, prefixes = question.text, question.known_prefixes
    try:
        text.encode()
        outline = Outline(text, prefixes)
        for select in outline.selects:
            check_grouping(select)
        rewriting = Rewriting()
        results = _try_out(rewriting.pattern(outline.pattern), prefixes, rewriting)
    except UnicodeEncodeError as error:
        cause = f"character {error.start + 1} is not valid Unicode"
        raise invalid(cause, "Write it in UTF-8.") from None
    except RecursionError:
        raise invalid("its brackets nest too deep", "Split it up with BIND.") from None
    except RuntimeError as error:
        raise invalid(str(error), "Keep to the functions of SPARQL 1.1.") from None
    except (UnreadableError, SyntaxError):
        raise refusal(text, prefixes, _fault_in(text, prefixes)) from None
    if isinstance(results, QueryTriples):
        return Form.TRIPLES
    return Form.BOOLEAN if isinstance(results, QueryBoolean) else Form.ROWS


def _try_out(text: str, prefixes: Mapping[str, str], rewriting: Rewriting) -> Any:
    """With `service` misspelt throughout, it parses only if the keyword is not used."""
    return Store().query(
        _SERVICE.sub("x", text),
        prefixes={
            _SERVICE.sub("x", label): _SERVICE.sub("x", iri) for label, iri in prefixes.items()
        },
        custom_functions=rewriting.functions,
        custom_aggregate_functions=rewriting.aggregates,
    )


def _fault_in(text: str, prefixes: Mapping[str, str]) -> str:
    """In the user's own text, so that the position is theirs."""
    try:
        _try_out(text, prefixes, Rewriting())
    except (SyntaxError, RuntimeError) as error:
        return str(error)
    return "its answer cannot be checked as it is written. Put spaces between its words"


def answer(source: Kept | tuple[str, ...], question: Question, format_name: str) -> Answer:
    """Of a question that has been checked. `source` is a store, or files to hold in memory."""
    store, derived_types = _opened(source)
    if not isinstance(source, Kept):
        return _answer(store, derived_types, question, format_name)
    with store_faults(source.folder):
        return _answer(store, derived_types, question, format_name)


def _answer(store: Store, derived_types: list[str], question: Question, format_name: str) -> Answer:
    outline, rewriting = Outline(question.text, question.known_prefixes), Rewriting()
    asked, graphs = dataset_for(store, outline, question.default_graphs, question.named_graphs)
    results = asked.query(
        rewriting.pattern(outline.pattern),
        prefixes=question.known_prefixes,
        custom_functions=rewriting.functions,
        custom_aggregate_functions=rewriting.aggregates,
        **graphs,
    )
    content = render(results, format_name, question.prefixes)
    calls = {part.name for whole in outline.expressions for part in whole.walk()}
    shows_datatypes = isinstance(results, QueryTriples) or "DATATYPE" in calls
    missing = MissingTerms(outline, store)
    remarks = [
        *islice(missing.remarks(of_values=not isinstance(results, QueryBoolean)), _MOST_REMARKS),
        *islice(about_variables(outline), _MOST_REMARKS),
        *islice(about_failures(rewriting, outline, store), _MOST_REMARKS),
        *about_derived_types(derived_types if shows_datatypes else ()),
    ]
    return Answer(content, list(dict.fromkeys(remarks)))


@lru_cache(maxsize=1)
def _opened(source: Kept | tuple[str, ...]) -> tuple[Store, list[str]]:
    if isinstance(source, Kept):
        return source.open(), list(source.derived_types)
    seen: set[str] = set()
    return _load(source, seen), list(seen)


def _load(files: Sequence[str], seen: set[str], *, whole: bool = False) -> Store:
    """A store whose default graph is the union of all graphs, each triple once."""
    store = Store()
    for location in files:
        with opened(location) as (plain, syntax):
            file = watched(plain, syntax, seen)
            try:
                store.bulk_load(
                    file.read() if whole else file, syntax, base_iri=address_of(location)
                )
            except MemoryError as error:
                if whole or not is_too_long(error):
                    raise
                # A store that is given bytes, and not a file, takes a term of any length.
                store.clear()
                return _load(files, seen, whole=True)
    if next(store.named_graphs(), None) is not None:
        store.update("INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }")
    return store
