"""The viewer's shorter way to read N-Quads gives what the parser gives, or gives up."""

import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse, serialize

from squashage.errors import InputError
from squashage.viewer.reading import PlainLines, parsed_statements, read_statements

PLAIN = b"""<a:s> <a:p> <a:o> .
<a:s> <a:p> "say \\"hi\\" . <a:g> \\\\n\\t\\u00e9" <a:g> .\r
<a:s> <a:q> "1"^^<http://www.w3.org/2001/XMLSchema#integer> <a:g> .
<a:t> <a:p> "x"@EN-gb .
<a:t> <a:p> "x"^^<http://www.w3.org/2001/XMLSchema#string> .
<a:\xc3\xa9> <a:p> "" ."""


def shorter_way(content, syntax=RdfFormat.N_QUADS):
    return vars(PlainLines(syntax).read(io.BytesIO(content)))


def checked_way(content, syntax=RdfFormat.N_QUADS):
    return vars(parsed_statements(parse(content, syntax)))


def test_plain_lines_are_read_across_blocks():
    content = b"\n".join([PLAIN] * 2000 + [b'<a:s> <a:p> "%b" .' % (b"long " * 200_000)])
    assert shorter_way(content) == checked_way(content)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufffe\uffff")))
def test_any_text_is_read_as_it_was_written(text):
    quad = Quad(NamedNode("a:s"), NamedNode("a:p"), Literal(text))
    (literal,) = shorter_way(serialize([quad], format=RdfFormat.N_QUADS))["about"]["a:s"]["a:p"]
    assert literal.value == text


@settings(max_examples=1500)
@given(
    st.integers(0, len(PLAIN)),
    st.integers(0, 3),
    st.sampled_from(
        [bytes([byte]) for byte in b' \t\r\n<>"\\#.@^_%{\x00\x0b\xff']
        + [b"", b"\\/", b"\\'", b"\\ud83d", b"\\u0041", b"\\U0001F600", b"_:b", b"<<(", b" <a:x>"]
    ),
    st.sampled_from([RdfFormat.N_QUADS, RdfFormat.N_TRIPLES]),
)
def test_a_changed_file_is_read_as_the_parser_reads_it_or_left_to_it(at, removed, added, syntax):
    whole = PLAIN if syntax == RdfFormat.N_QUADS else PLAIN.replace(b" <a:g> .", b" .")
    content = whole[:at] + added + whole[at + removed :]
    try:
        statements = shorter_way(content, syntax)
    except (ValueError, SyntaxError):
        return
    assert statements == checked_way(content, syntax)


def test_other_lines_are_left_to_the_parser():
    Path("graph.nq").write_bytes(PLAIN + b"\n# A comment\n_:b\t<a:p>  <a:\\u0041> .\n")
    statements = read_statements("graph.nq")
    assert statements.count == 7
    assert list(statements.about.values())[-1] == {"a:p": ("a:A",)}


def test_a_fault_is_named_with_its_line():
    Path("graph.nq").write_bytes(PLAIN + b"\n<a:s> <a:p> <not an IRI> .\n")
    with pytest.raises(InputError, match="line 7") as caught:
        read_statements("graph.nq")
    assert caught.value.code == "RDF_INVALID"
