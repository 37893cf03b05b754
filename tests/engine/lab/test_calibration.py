import numpy as np

from engine.lab.training.calibration import fit_curve


def stated(curve, score):
    return 10 ** np.interp(score, curve["scores"], curve["log_fmrs"])


def test_the_curve_follows_the_worst_set_and_never_understates_an_exponential_tail():
    random = np.random.default_rng(0)
    curve = fit_curve([random.exponential(0.1, 200_000), random.exponential(0.2, 200_000)])
    for rate in (1e-2, 1e-3):
        assert 0.7 * rate < stated(curve, -0.2 * np.log(rate)) < 1.4 * rate
    for rate in (1e-6, 1e-9):
        assert stated(curve, -0.2 * np.log(rate)) > rate
