import sys

from maplib import Model

model = Model()
model.map_json(sys.argv[1])
model.write(sys.argv[2], format="ntriples")
