"""A build in which the walk and its links cost nothing: each record gives one triple, ready made.

python no_walk.py BYTES build ...

The triple has that many bytes, so that as much is written. No tuning of the walk can beat this.
"""

import sys

from squashage.cli.main import collect_seldom
from squashage.cli.main import main as command

# As the command does, before it imports the rest.
collect_seldom()


def main(size):
    from squashage.engine.projector import Projector, Triples
    from squashage.passes import worker
    from squashage.rdf.triples import node_of

    padding = b"x" * (size - len("<urn:s> <urn:p> <urn:> .\n"))
    triple = Triples([node_of(b"urn:s", [(b"urn:p", b"urn:" + padding)])], [])

    class NoWalk(Projector):
        def project(self, record, of, subject, anchor):
            return triple

    # Workers are forks on Linux, and so have it too.
    worker.Projector = NoWalk
    command()


main(int(sys.argv.pop(1)))
