# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from gnuradio import bca


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_fourth_moment_is_the_kurtosis_at_any_mean_and_scale(scale):
    samples = scale * np.linspace(2, 3, 5000, dtype=np.float32)
    assert bca.measure_contrast(samples, bca.contrast.MOMENT) == pytest.approx(1.8, abs=1e-3)


def test_gaussian_samples_have_the_gaussians_entropy_and_no_distance_from_it():
    samples = np.random.default_rng(1).normal(size=100_000)[::2]
    entropy = np.log(2 * np.pi * np.e) / 2
    assert bca.measure_contrast(samples, bca.contrast.ENTROPY) == pytest.approx(entropy, abs=2e-3)
    assert bca.measure_contrast(samples) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("samples", [[], [1.0, 1.0], [1.0, np.nan], [[1.0, 2.0]]])
def test_unusable_samples_are_refused(samples):
    with pytest.raises(ValueError, match="samples"):
        bca.measure_contrast(samples)


def test_a_negative_order_is_refused():
    with pytest.raises(ValueError, match="beta"):
        bca.measure_contrast([1.0, 2.0], bca.contrast.MOMENT, beta=-1)
