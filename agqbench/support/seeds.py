"""Randomness derived from what it is for, so that no result depends on the order of work."""

import hashlib

import numpy as np


def derive_seed(*purpose: int | str) -> int:
    """A 63-bit seed that depends on the parts of `purpose` and nothing else."""
    digest = hashlib.blake2b("\0".join(map(str, purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def derive_rng(*purpose: int | str) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*purpose))
