"""Packs windows into batches of one fixed shape, so that compiled layers are never recompiled."""

import numpy as np
import torch
from torch import Tensor

from .plan import SpecialIds
from .shards import TokenIds


class PackedBatch:
    """Each sequence holds several windows. Tokens attend only to those with the same window number."""

    def __init__(self, sequence_count: int, max_tokens: int, special_ids: SpecialIds) -> None:
        self.special_ids = special_ids
        self.ids = np.full((sequence_count, max_tokens), special_ids.pad, np.int64)
        self.window_numbers = np.zeros_like(self.ids)
        self.free_counts = np.full(sequence_count, max_tokens)
        self.window_count = 0

    def add_window(self, ids: TokenIds) -> int | None:
        """Adds it to the fullest sequence that has capacity. Returns the flat offset of `ids[0]`, or None if full."""
        length, max_tokens = len(ids) + 2, self.ids.shape[1]
        sequence = int(np.where(self.free_counts >= length, self.free_counts, max_tokens + 1).argmin())
        if self.free_counts[sequence] < length:
            return None
        start = max_tokens - int(self.free_counts[sequence])
        self.window_count += 1
        self.free_counts[sequence] -= length
        self.window_numbers[sequence, start : start + length] = self.window_count
        self.ids[sequence, start : start + length] = np.concatenate(
            [[self.special_ids.start], ids, [self.special_ids.end]]
        )
        return sequence * max_tokens + start + 1

    def to_tensors(self) -> dict[str, Tensor]:
        return {"ids": torch.from_numpy(self.ids), "window_numbers": torch.from_numpy(self.window_numbers)}
