"""`retinaid compare`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import output
from engine.errors import ImageError

REPLAY_NOTE = "These are copies of one photograph."


def compare(
    a: Annotated[Path, typer.Argument(help="The probe: a photograph.", readable=False)],
    b: Annotated[Path, typer.Argument(help="The reference: another photograph.", readable=False)],
) -> None:
    """Say whether two photographs show the same eye. Needs no store."""
    import engine

    output.load_engine()
    names = {"source": str(a), "reference": str(b)}
    try:
        probe, reference = engine.extract_file(a), engine.extract_file(b)
    except ImageError as error:
        output.failure(error, **names)
        output.finish([output.Exit.ERROR])
    comparison = engine.Probe(probe.template).compare(reference.template)
    result = engine.decide([comparison], probe.quality, reference.quality)
    replay = engine.is_copy(probe, reference, comparison.alignment if result.pose else None)
    faults = (f"{(a, b)[i]}: {(probe, reference)[i].quality.message}" for i in result.poor)
    message = " ".join(faults) or result.message
    record = {
        "decision": result.decision,
        **names,
        "subject": None,
        "score": result.score,
        "fmr": result.fmr,
        "pose": result.pose,
        "replay": replay,
        "reason": result.reason,
        "message": message,
        "poor": [("source", "reference")[i] for i in result.poor],
        "quality": probe.quality.score,
        "reference_quality": reference.quality.score,
    }
    headline = f"{result.decision.replace('_', ' ').upper()}, score {result.score:.1f}. {message}"
    output.result(record, [headline, REPLAY_NOTE] if replay else headline)
    output.finish([output.exit_code(result.decision)])
