"""Searches a million rows, in a process of its own so that its memory can be told: the crowd ten times over.

Templates are decoded from memory, and a filler's is that of another eye of the crowd.
"""

import json
import pickle
import sys
from pathlib import Path

from engine import Template, passing_score
from engine.search import Index, search, search_entry
from engine.search.index import ENTRY
from enrollment_db.gallery.gallery import LOAD_BATCH
from tests.benchmarks.timing import median_ms

folder, index = Path(sys.argv[1]), Index()
for _ in range(10):
    with (folder / "entries").open("rb") as file:
        while batch := [entry for _ in range(LOAD_BATCH) if (entry := file.read(ENTRY.itemsize))]:
            index = index.extended(batch)
fillers, pairs = pickle.loads((folder / "templates").read_bytes())
size, passing = len(index), passing_score(gallery=len(index))


def load(rows):
    for row in rows:
        yield row, Template.from_bytes(fillers[row % len(fillers)] if row < size else pairs[row - size][0])


def identify(probe):
    assert (max(search(probe, index, load, passing).values()) >= passing) == (len(index) > size)


probes = [Template.from_bytes(second) for _, second in pairs]
nobody = median_ms(identify, probes)
index = index.extended([search_entry(Template.from_bytes(first)) for first, _ in pairs])
print(json.dumps({"nobody": nobody, "someone": median_ms(identify, probes)}))
