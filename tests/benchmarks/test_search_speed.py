"""The engine's search and disc outline. Galleries are synthetic, and templates are decoded from memory."""

import numpy as np
import pytest

from engine import Template, extract_file, passing_score
from engine.disc.outline import outline_disc
from engine.lab.splicing import spliced_projections
from engine.search import project, search
from engine.search.anchors import NEAR
from engine.search.projection import shipped_projector
from engine.search.searching import FIRST_LOOK, IN_FULL
from engine.search.shortlist import shortlist
from engine.search.signature import Pattern
from tests.benchmarks.timing import baseline, median_ms

EYES = 100_000


@pytest.fixture(scope="module")
def eyes(real_data):
    """Two captures of each of 30 real eyes."""
    seconds = sorted((real_data / "identity/grape").glob("*_2.jpg"))
    pairs = [(path.with_name(path.name.replace("_2.", "_1.")), path) for path in seconds]
    return [[extract_file(path) for path in pair] for pair in pairs if pair[0].exists()][:30]


@pytest.fixture(scope="module")
def strangers(real_data):
    return [extract_file(path).template for path in sorted((real_data / "identity/odir").glob("*.jpg"))[:100]]


@pytest.fixture(scope="module")
def crowd(strangers):
    return spliced_projections([pattern for each in strangers if (pattern := Pattern.of(each))], EYES)


def searcher(gallery, enrolled, strangers, finds):
    stored = [template.to_bytes() for template in enrolled]
    others = [template.to_bytes() for template in strangers]
    gallery = gallery.copy()
    for row, template in enumerate(enrolled):
        gallery[row] = project(template)
    passing = passing_score(gallery=len(gallery))

    def load(rows):
        for row in rows:
            yield row, Template.from_bytes(stored[row] if row < len(stored) else others[row % len(others)])

    def run(probe):
        assert (max(search(probe, gallery, load, passing).scores.values()) >= passing) == finds

    return run


def test_search_among_100_000(eyes, strangers, crowd, real_data, figure):
    enrolled, probes = ([pair[which].template for pair in eyes] for which in (0, 1))
    orb = baseline(real_data / "identity/grape/labels.csv", "orb", "--images", 24, "--impostors", 100)
    found = median_ms(searcher(crowd, enrolled, strangers, finds=True), probes)
    figure("1:N among 100,000, found", found, "ms")
    figure("1:N among 100,000, found", found / orb["impostor_ms"], "× ORB", at_most=5)
    for size in (EYES, IN_FULL):
        nobody = median_ms(searcher(crowd[:size], [], strangers, finds=False), probes[:5])
        figure(f"1:N among {size:,}, nobody", nobody, "ms", at_most=1000)


def test_shortlist_among_a_million(eyes, crowd, figure):
    gallery = np.tile(crowd, (10, 1))
    views = [shipped_projector()(pair[1].template, NEAR) for pair in eyes[:9]]
    reading = median_ms(lambda _: gallery.view(np.uint64).max(), views)
    ordering = median_ms(lambda probes: shortlist(gallery, probes, FIRST_LOOK), views)
    figure("Shortlist among 1,000,000", ordering, "ms")
    figure("Shortlist among 1,000,000", ordering / reading, "× a read", at_most=2)


def test_one_photograph(eyes, figure):
    analyses = [pair[0] for pair in eyes if pair[0].disc]
    figure("Projection", median_ms(lambda each: project(each.template), analyses), "ms")
    outline = median_ms(lambda each: outline_disc(each.field, each.vessel_image, each.disc.circle), analyses)
    figure("Disc outline", outline, "ms")
