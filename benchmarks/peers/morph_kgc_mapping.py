"""The catalogue under a mapping, by Morph-KGC's command, which uses every core."""

import runpy
import sys
from pathlib import Path

source, out = sys.argv[1:]
mapping = Path(__file__).with_name("catalogue.yml").read_text().replace("SOURCE", source)
Path("mapping.yml").write_text(mapping)
Path("morph.ini").write_text(
    f"[CONFIGURATION]\noutput_file={out}\nlogging_level=ERROR\n[Source]\nmappings=mapping.yml\n"
)
sys.argv[1:] = ["morph.ini"]
runpy.run_module("morph_kgc", run_name="__main__")
