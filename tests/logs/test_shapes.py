"""Each shape on a log, and the settings that its result covers."""

import numpy as np
import pytest

from nearbest import Normal, SubGaussian, certify


def test_scattered_settings_tried_once_each():
    random = np.random.default_rng(0)
    x = random.uniform(2, 5, 600)
    log = {"x": x, "cost": (x - 3) ** 2 + random.normal(0, 0.1, 600)}
    result = certify(log, setting="x", value="cost", direction="minimize", shape="convex", within=0.3)
    assert result.certified
    assert (result.best - 3) ** 2 <= result.gap
    assert result.region[0] < 3 < result.region[1]
    assert f"covers every setting from {x.min():.6g} to {x.max():.6g}" in " ".join(result.warnings)
    shapeless = certify(log, setting="x", value="cost", direction="minimize", within=0.3)
    assert (shapeless.gap, shapeless.certified) == (np.inf, False)
    assert "shape='convex'" in " ".join(shapeless.warnings)


def test_a_peak_can_hide_between_the_settings_of_a_curve():
    log = {x: [y] * 50 for x, y in {0.0: 0, 1.0: 10, 3.0: 10, 4.0: 0}.items()}
    asked = {"direction": "maximize", "noise": SubGaussian(0.01)}
    assert certify(log, shape="concave", **asked).gap == pytest.approx(10, rel=0.05)
    assert certify(log, shape="unimodal", **asked).gap < 0.1


def test_a_shape_in_the_logarithm():
    log = {10.0**k: [-((k + 3) ** 2)] * 20 for k in range(-6, 1)}
    asked = {"direction": "maximize", "noise": SubGaussian(0.1), "shape": "concave", "within": 1.5}
    result = certify(log, log_scale=True, **asked)
    assert (result.certified, result.best) == (True, 1e-3)
    assert certify(log, **asked).reason == "shape-refuted"


def test_labels_are_ordered_by_the_number_in_them():
    rows = [
        {"setting": f"threads={n}", "value": mean + noise}
        for n, mean in {1: 9, 2: 6, 4: 3, 16: 5, 128: 8}.items()
        for noise in (-0.1, 0.05, 0, 0.1, -0.05, 0.02)
    ]
    result = certify(rows, direction="minimize", shape="unimodal", noise=Normal())
    assert (result.certified, result.best) == (True, "threads=4")
    assert "from 'threads=1' to 'threads=128'" in " ".join(result.warnings)
