"""One validation report from those of the groups, in an order that repeats."""

from collections.abc import Iterable, Iterator

from squashage.graphs.validation.graph import TYPE, Graph, sh
from squashage.graphs.validation.patterns import Patterns
from squashage.rdf import terms
from squashage.rdf.namespaces import SH

_COMPONENT = sh("sourceConstraintComponent")


def merged(reports: Iterable[bytes], patterns: Patterns) -> bytes:
    results = sorted(
        text for report in reports for text in _results(Graph.of_text(report), patterns)
    )
    head = f"@prefix sh: <{SH}> .\n\n[] a sh:ValidationReport ;\n  sh:conforms "
    listed = "".join(f" ;\n  sh:result {result}" for result in results)
    return f"{head}{'false' if results else 'true'}{listed} .\n".encode()


def _results(report: Graph, patterns: Patterns) -> Iterator[str]:
    _name_our_patterns(report, patterns)
    for about in report.subjects.values():
        for result in about.get(sh("result"), ()):
            yield _nested(report, result, "  ")


def _name_our_patterns(report: Graph, patterns: Patterns) -> None:
    """The engine saw each of them as an `sh:not`. The shape may have a real one too."""
    named = set()
    for about in report.subjects.values():
        if about.get(_COMPONENT) != [sh("NotConstraintComponent")]:
            continue
        focus, shape, value = (about[sh(name)][0] for name in ("focusNode", "sourceShape", "value"))
        for pattern in patterns.of_shape.get(shape, ()):
            if (focus, value, pattern.mark) not in named and not pattern.matches(value):
                named.add((focus, value, pattern.mark))
                about[_COMPONENT] = [sh("PatternConstraintComponent")]
                if about[sh("resultMessage")][0].endswith('conforms to a shape it must not"'):
                    message = f'Value does not match pattern "{pattern.regex.source}"'
                    about[sh("resultMessage")] = [terms.quote(message)]
                break


def _nested(report: Graph, term: str, indent: str) -> str:
    """In brackets, a node loses the label that the engine gave it at random."""
    if term not in report.subjects or not term.startswith("_:"):
        name = term.removeprefix(f"<{SH}")[:-1]
        return f"sh:{name}" if name.isalpha() else term
    inner = indent + "  "
    pairs = sorted(
        f"{'a' if predicate == TYPE else _nested(report, predicate, inner)} "
        + _nested(report, value, inner)
        for predicate, values in report.about(term).items()
        for value in values
    )
    return f"[\n{inner}" + f" ;\n{inner}".join(pairs) + f"\n{indent}]"
