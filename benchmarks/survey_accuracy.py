"""How often the survey is right about the keys and links of generated databases.

python benchmarks/survey_accuracy.py [--seeds N] [--layout NAME] [--verbose]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).absolute().parent.parent / "tests"))

from databases import LAYOUTS, build, generate, has_right_identity, score


def measure(seed, layout):
    """The counts for one database, and a line for each fault."""
    tables = generate(seed)
    with tempfile.TemporaryDirectory() as folder:
        graph = build(LAYOUTS[layout](tables), folder)
    links = score(graph, tables)
    wrong = [t.noun for t in tables if not has_right_identity(graph, t, tables)]

    counts = Counter(
        found=len(links.found),
        missed=len(links.missed),
        false=len(links.false),
        tables=len(tables),
        identified=len(tables) - len(wrong),
    )
    faults = [
        f"{kind} link: {source}.{column} -> {target}"
        for kind, fields in (("false", links.false), ("missed", links.missed))
        for source, column, target in sorted(fields)
    ]
    return counts, faults + [f"wrong identity: {noun}" for noun in wrong]


def share(part, whole):
    return f"{part / whole:6.1%}  ({part} of {whole})" if whole else "  none"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--layout", choices=LAYOUTS, default="json_lines")
    parser.add_argument("--verbose", action="store_true", help="list each wrong or missed guess")
    options = parser.parse_args()

    total = Counter()
    for seed in range(options.seeds):
        counts, faults = measure(seed, options.layout)
        total.update(counts)
        if options.verbose:
            for fault in faults:
                print(f"seed {seed}: {fault}")

    print(f"{options.seeds} databases, as {options.layout}")
    print("precision of link fields ", share(total["found"], total["found"] + total["false"]))
    print("recall of link fields    ", share(total["found"], total["found"] + total["missed"]))
    print("right identities         ", share(total["identified"], total["tables"]))


if __name__ == "__main__":
    main()
