"""The streaming JSON-LD parser, with only `@vocab` as its context."""

import sys

from pyoxigraph import RdfFormat, parse, serialize

serialize(
    parse(path=sys.argv[1], format=RdfFormat.STREAMING_JSON_LD), sys.argv[2], RdfFormat.N_QUADS
)
