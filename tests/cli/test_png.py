"""Saving arrays as pictures."""

import numpy as np
import pytest

from pictures import read_png

RANDOM = np.random.default_rng(0)
LARGE = RANDOM.integers(0, 256, (700, 601, 3), np.uint8)
RGBA = RANDOM.integers(0, 256, (3, 5, 4), np.uint8)
PICTURES = {
    "RGB": (LARGE, LARGE),
    "RGBA in Fortran order": (np.asfortranarray(RGBA), RGBA),
    "float RGB": (np.float32([[[0, 0.2, 1], [-1, 2, np.nan]]]), [[[0, 51, 255], [0, 255, 0]]]),
    "uint8 grey": (np.uint8([[10, 20]]), [[10, 20]]),
    "bool": (np.array([[True, False]]), [[255, 0]]),
    "scaled": (np.array([[-10, 0], [30, 40]]), [[0, 51], [204, 255]]),
    "not finite": (np.array([[1, 2, 6, np.inf, -np.inf, np.nan]]), [[0, 51, 255, 255, 0, 0]]),
    "huge": (np.array([[-1.5e308, -0.9e308, 1.5e308]]), [[0, 51, 255]]),
    "flat": (np.full((1, 2), 3.0), [[0, 0]]),
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture(clythc, tmp_path, name):
    array, expected = PICTURES[name]
    np.save(tmp_path / "a.npy", array)
    clythc("run", "keep.py", "-a", "a=a.npy", "--save", "a=a.png")
    np.testing.assert_array_equal(read_png(tmp_path / "a.png"), np.uint8(expected), strict=True)


@pytest.mark.parametrize(
    "array",
    ["4, uint8", "(2, 2, 2), uint8", "(2, 2, 3), int32", "(0, 4), uint8", "(2, 2, 3, 1), uint8"],
)
def test_what_is_no_picture(clythc, tmp_path, array):
    result = clythc("run", "keep.py", "-a", f"a=zeros({array})", "--save", "a=a.png", status=1)
    assert "is not a picture" in result.stderr
    assert not (tmp_path / "a.png").exists()
