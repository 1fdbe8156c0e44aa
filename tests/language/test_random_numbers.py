"""Philox, and the draws that docs/numbers.md builds on it."""

import math

import numpy as np
import pytest

from device import assert_same
from operands import blank, ints

# Known answers for ten rounds, from tests/kat_vectors of Random123 by D. E. Shaw Research. Each is
# four words of counter, two of key and four of result.
KNOWN_ANSWERS = {
    32: [
        "0 0 0 0 0 0 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
        "ffffffff " * 6 + "408f276d 41c83b0e a20bc7c6 6d5451fd",
        "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
    ],
    64: [
        "0 0 0 0 0 0 16554d9eca36314c db20fe9d672d0fdc d7e772cee186176b 7e68b68aec7ba23b",
        "ffffffffffffffff " * 6
        + "87b092c3013fe90b 438c3c67be8d0224 9cc7d7c69cd777b6 a09caebf594f0ba0",
        "243f6a8885a308d3 13198a2e03707344 a4093822299f31d0 082efa98ec4e6c89 452821e638d01377 "
        "be5466cf34e90c6c a528f45403e61d95 38c72dbd566e9788 a5a1610e72fd18b5 57bd43b5e52b7fe6",
    ],
}


@pytest.mark.parametrize("bits", KNOWN_ANSWERS)
def test_known_answers(device, bits):
    rows = [[int(word, 16) for word in row.split()] for row in KNOWN_ANSWERS[bits]]
    if bits == 64:  # NumPy has this one, and counts up before each block
        counter, key = np.uint64([7, 1, 2, 3]), np.uint64([2**63 + 5, 9])
        block = np.random.Philox(counter=counter, key=key).random_raw(4)
        rows.append([8, 1, 2, 3, *key, *block])
    text = f"""
    AT_COMPILE_TIME = clrt.philox4x{bits}({rows[2][:4]}, {rows[2][4:6]})

    @clyth.kernel
    def program(w, out, folded):
        i = clrt.get_global_id(0)
        counter, key = [w[i, k] for k in range(4)], (w[i, 4], w[i, 5])
        for k, word in enumerate(clrt.philox4x{bits}(counter, key)):
            out[i, k] = word
            if i == 0:
                folded[k] = AT_COMPILE_TIME[k]
    """
    words = np.array(rows, f"uint{bits}")
    result = device.run(text, words, np.zeros_like(words[:, 6:]), np.zeros_like(words[0, 6:]))
    assert_same(result.out, words[:, 6:])
    assert_same(result.folded, words[2, 6:])


def distance(draws, cdf):
    """Kolmogorov and Smirnov's statistic, which passes 2 once in 1500 trials."""
    ranks = (np.arange(draws.size) + 0.5) / draws.size
    return abs(np.vectorize(cdf)(np.sort(draws, axis=None)) - ranks).max() * math.sqrt(draws.size)


def test_draws(device):
    text = """
    SEED = 5 << 32 | 9

    @clyth.kernel
    def program(words, same, singles: float4[:, :], doubles, dice):
        i = clrt.get_global_id(0)
        block = clrt.philox4x32((i, 3, 0, 1), (9, 5))
        for k in range(4):
            words[i, k] = block[k]
        same[i] = clrt.all(block == clrt.random_bits(SEED, i, 2**32 + 3)) and clrt.all(
            block == clrt.random_bits(SEED, i, 3, 0, 1)
        )
        singles[i, 0] = clrt.random_uniform(SEED, i, 3, 0, 1, dtype=float4)
        singles[i, 1] = clrt.random_normal(SEED, i, 3, 0, 1, dtype=float4)
        doubles[i, 0] = clrt.random_uniform(SEED, i, 3, 0, 1)
        doubles[i, 1], doubles[i, 2] = clrt.random_normal(SEED, i, 3, 0, 1, dtype=clyth.double2)
        dice[i, 0] = clrt.random_integer(1, 7, SEED, i, 3, 0, 1)
        dice[i, 1] = clrt.random_integer(-(2**63), 2**63 - 1, SEED, i, 3, 0, 1)
    """
    n = 10_000
    outputs = blank((n, 4), np.uint32), np.zeros(n, bool), blank((n, 2, 4), np.float32)
    result = device.run(text, *outputs, blank((n, 3), float), blank((n, 2)))
    assert result.same.all()
    wholes = [int.from_bytes(row.tobytes()) for row in result.words.astype(">u4")]
    assert_same(result.singles[:, 0], ((result.words >> 8) / 2**24).astype(np.float32))
    assert result.doubles[:, 0].tolist() == [(whole >> 75) / 2**53 for whole in wholes]
    assert result.dice.tolist() == [
        [1 + (whole * 6 >> 128), (whole * (2**64 - 1) >> 128) - 2**63] for whole in wholes
    ]
    assert distance(result.singles[:, 0], float) < 2
    for normals in (result.singles[:, 1], result.doubles[:, 1:]):
        assert distance(normals, lambda x: (1 + math.erf(x / math.sqrt(2))) / 2) < 2
        correlations = np.corrcoef(normals.T) - np.eye(normals.shape[1])
        assert abs(correlations).max() < 4 / math.sqrt(n)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("random_uniform(1)", "a seed and one to four counters"),
        ("random_normal(0.5, 1)", "needs integers"),
        ("random_uniform(1, 2, dtype=int32)", "cannot draw int32"),
        ("random_uniform(1, 2, size=3)", "its only keyword is dtype"),
        ("philox4x32(1, (2, 3)).x", "the counter of philox4x32() is 4 integers"),
        ("random_integer(a[0], 3, 1, 2)", "ValueError: random_integer() needs low < high"),
    ],
)
def test_refusals(device, call, message):
    text = f"@clyth.task\ndef program(a):\n    a[0] = clrt.{call}  # here\n"
    assert message in device.fails(text, ints(3))
