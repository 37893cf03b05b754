"""1:N search and bulk enrollment: real eyes, in a gallery that the synthetic crowd fills up."""

import json
import pickle
import sys
import time

import pytest

import engine
from engine.lab.evaluation.labels import read_labels
from engine.lab.experiments.recall import recall_records
from engine.search import Index, search_entry
from enrollment_db.enrolling.imports import ImportRow
from tests.benchmarks.galleries import CONSENT, EYES, filled, opened, quietly
from tests.benchmarks.timing import baseline, median_ms, run_process
from tests.conftest import ROOT

PROBES = 20
"""Of each of three sets."""


@pytest.fixture(scope="module")
def orb_ms(real_data):
    return baseline(real_data / "identity/grape/labels.csv", "orb", "--images", 80, "--impostors", 300)[
        "impostor_ms"
    ]


@pytest.fixture(scope="module")
def pairs(real_data):
    """Two photographs of each eye, which are fit to enroll and match among a million."""
    found = []
    for name in ("grape", "hygd", "deepdrid"):
        eyes, wanted = {}, len(found) + PROBES
        for label in read_labels(real_data / "identity" / name / "labels.csv", pytest.fail):
            eyes.setdefault(label.eye, []).append(label.path)
        for paths in (each for each in eyes.values() if len(each) > 1 and len(found) < wanted):
            first, second = map(engine.extract_file, paths[:2])
            score = engine.Probe(first.template).compare(second.template).score
            if first.quality.fit_to_enroll and score >= engine.passing_score(gallery=10 * EYES):
                found.append((first, second))
    return found


def test_recall(trial, donors, crowd, figure):
    real = Index().extended(list(map(search_entry, trial.gallery)))
    for index in (real, real.extended([each.projection for each in crowd])):
        for record in recall_records(trial, index, donors, quietly):
            name = f"Found among {len(index):,}: {record['probes']} ({record['count']})"
            figure(name, record["found"], "%", at_least=99)


def test_among_100_000(large, pairs, orb_ms, figure):
    with opened(large) as registry:

        def timed(name, decision, most):
            def identify(probe):
                assert (registry.checks.identify(probe).decision == "match") == decision

            ms = median_ms(identify, [second for _, second in pairs])
            figure(f"1:N at 100,000, {name}, with its audit entry", ms, "ms")
            figure("  in ORB comparisons", ms / orb_ms, at_most=most)

        timed("finding nobody", False, 10)
        for number, (first, _) in enumerate(pairs):
            assert registry.enrollment.enroll(f"real-{number}", [first], consent=CONSENT)[0].enrolled
        timed("finding someone", True, 3)


def test_among_a_million(crowd, pairs, orb_ms, tmp_path, figure):
    (tmp_path / "entries").write_bytes(b"".join(each.projection for each in crowd))
    templates = (
        [each.template for each in crowd[:2000]],
        [[each.template.to_bytes() for each in pair] for pair in pairs],
    )
    (tmp_path / "templates").write_bytes(pickle.dumps(templates))
    process = run_process(sys.executable, "-m", "tests.benchmarks.million", tmp_path, PYTHONPATH=ROOT)
    for name, ms in json.loads(process.out).items():
        figure(f"1:N at 1,000,000, finding {name}", ms, "ms")
        figure("  in ORB comparisons", ms / orb_ms, at_most=100)
    figure("  peak memory", process.peak_mb, "MB", at_most=2000)


@pytest.mark.parametrize(("name", "count", "before"), [("odir", 1000, 0), ("deepdrid", 480, 9520)])
def test_bulk_enrollment(real_data, crowd, tmp_path, figure, name, count, before):
    labels = {
        each.eye: each for each in read_labels(real_data / "identity" / name / "labels.csv", pytest.fail)
    }
    rows = [ImportRow(label.path, f"real-{eye}") for eye, label in labels.items()][:count]
    with opened(filled(tmp_path, crowd[:before])) as registry:
        registry.prepare()
        start = time.process_time()
        for row in rows:
            engine.extract_file(row.file)
        extracted = time.process_time()
        enrolled = sum(each.enrolled for each in registry.enrollment.import_rows(rows, consent=CONSENT))
        spent = time.process_time() - extracted
    figure(
        f"Enrolling {count:,} ({enrolled:,} fit), up to {before + count:,}: each", 1000 * spent / count, "ms"
    )
    figure("  in extractions", spent / (extracted - start), at_most=4)
