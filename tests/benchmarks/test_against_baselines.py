"""The whole check and one comparison, beside the ORB and SIFT matchers, each on one thread."""

import itertools

import pytest

import engine
from engine.lab.evaluation.labels import read_labels
from tests.benchmarks.timing import baseline, median_ms

IMAGES, IMPOSTORS = 80, 150


@pytest.mark.parametrize("name", ["ridb", "grape", "hygd"])
def test_whole_check_and_one_comparison(real_data, figure, name):
    table = real_data / "identity" / name / "labels.csv"
    labels = read_labels(table, pytest.fail)[:IMAGES]
    orb, sift = (baseline(table, m, "--images", IMAGES, "--impostors", IMPOSTORS) for m in ("orb", "sift"))
    analyses = {label: engine.extract_file(label.path) for label in labels}
    probes = {label: engine.Probe(analysis.template) for label, analysis in analyses.items()}
    pairs = list(itertools.combinations(labels, 2))
    genuine = [(a, b) for a, b in pairs if a.eye == b.eye]
    impostor = [(a, b) for a, b in pairs if a.eye != b.eye]

    def check(pair):
        probe = engine.extract_file(pair[0].path)
        comparison = engine.Probe(probe.template).compare(analyses[pair[1]].template)
        return engine.decide([comparison], probe.quality)

    def compare(pair):
        return probes[pair[0]].compare(analyses[pair[1]].template)

    check_ms, genuine_ms, impostor_ms = (
        median_ms(check, genuine * 2),
        median_ms(compare, genuine),
        median_ms(compare, impostor),
    )
    figure(f"{name}: whole check, file to decision", check_ms, "ms")
    figure(f"{name}:   faster than ORB's {orb['check_ms']} ms", orb["check_ms"] / check_ms, "×", at_least=2.5)
    figure(
        f"{name}:   faster than SIFT's {sift['check_ms']} ms", sift["check_ms"] / check_ms, "×", at_least=8
    )
    for kind, ms, target in (("genuine", genuine_ms, 10), ("impostor", impostor_ms, 25)):
        theirs = orb[f"{kind}_ms"]
        figure(f"{name}: one {kind} comparison", ms, "ms")
        figure(f"{name}:   faster than ORB's {theirs} ms", theirs / ms, "×", at_least=target)
    largest = max(len(analysis.template.to_bytes()) for analysis in analyses.values())
    figure(f"{name}: largest template", largest, "bytes", at_most=8192)
