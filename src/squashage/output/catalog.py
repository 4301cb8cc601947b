"""The OASIS XML Catalog 1.1 that maps each graph's IRI to its bucket."""

from collections.abc import Iterable
from urllib.parse import quote

from squashage.config.output import Catalog


def render_catalog(config: Catalog, files: Iterable[tuple[str, str]]) -> bytes:
    """`files` are each an IRI and a file name."""
    from xml.etree import ElementTree

    namespace = "urn:oasis:names:tc:entity:xmlns:xml:catalog"
    root = ElementTree.Element("catalog", xmlns=namespace, prefer=config.prefer)
    for iri, name in files:
        ElementTree.SubElement(root, "uri", name=iri, uri=f"./{quote(name)}")
    for rewrite in config.rewrite_roots:
        start, prefix = rewrite.uri_start_string, rewrite.rewrite_prefix
        ElementTree.SubElement(root, "rewriteURI", uriStartString=start, rewritePrefix=prefix)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
