"""What no converter can avoid, on one core: decoding the input, and writing as many bytes."""

import sys

import jiter

with open(sys.argv[1], "rb") as source:
    for line in source:
        jiter.from_json(line, float_mode="decimal")
block = b"x" * (1 << 20)
with open(sys.argv[2], "wb") as out:
    for _ in range(int(sys.argv[3]) >> 20):
        out.write(block)
