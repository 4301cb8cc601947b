"""What a build does beside making a graph, on two cores: it decodes, and writes as many bytes.

python floor.py DUMP OUTPUT BYTES [survey]

With `survey`, an earlier reading hashes each record.
"""

import gc
import os
import sys
from hashlib import sha256

import jiter
import msgspec

dump, output, size, *surveys = sys.argv[1:]
encode = msgspec.json.Encoder(order="sorted").encode
gc.disable()
worker = int(os.fork() == 0)
half = os.path.getsize(dump) // 2


def own_lines():
    with open(dump, "rb") as source:
        source.seek(half)
        middle = half + len(source.readline())
        source.seek(middle * worker)
        while (worker or source.tell() < middle) and (lines := source.readlines(1 << 16)):
            yield from lines


for line in own_lines() if surveys else ():
    record = jiter.from_json(
        line, float_mode="decimal", cache_mode="keys", catch_duplicate_keys=True
    )
    sha256(encode(record)).digest()
for line in own_lines():
    jiter.from_json(line, float_mode="decimal", cache_mode="keys")
block = b"x" * (1 << 18)
with open(f"{output}{worker}", "wb") as out:
    for _ in range(int(size) // 2 // len(block)):
        out.write(block)
if not worker:
    os.wait()
