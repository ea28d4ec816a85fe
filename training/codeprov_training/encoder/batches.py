"""An endless stream of training batches, with targets for each token."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from .packing import PackedBatch
from .plan import Plan, read_special_ids
from .shards import Row, TokenIds
from .targets import (
    DEFAULT_LABEL_NOISE,
    GENERATED_FRACTIONS,
    LABEL_NOISE,
    UNKNOWN,
    compute_class_weights,
    compute_sampling_probabilities,
    compute_source_priors,
    get_targets,
)

STRIPPED_RATE = 0.25
SPLICE_RATE = 0.2
MIN_WINDOW_TOKENS = 16
# A batch is complete once this many windows have not fitted.
MAX_REJECTED_WINDOWS = 30
FLOAT_COLUMNS = ("weight", "prior", "noise", "is_commit")


def crop_lines(ids: TokenIds, max_tokens: int, newline: int, random: np.random.Generator) -> TokenIds:
    """Returns a random run of whole lines of at most `max_tokens`, or the start of a line that is longer."""
    if len(ids) <= max_tokens:
        return ids
    boundaries = np.append(0, np.flatnonzero(ids == newline) + 1)
    # A crop may overhang either end, so that the first and last lines are drawn about as often as the others.
    offset = np.clip(random.integers(-max_tokens // 2, len(ids) - max_tokens // 2), 0, len(ids) - max_tokens)
    start = boundaries[min(int(np.searchsorted(boundaries, offset)), len(boundaries) - 2)]
    end = boundaries[np.searchsorted(boundaries, start + max_tokens, side="right") - 1]
    return ids[start : end if end > start else start + max_tokens]


class TrainingBatches(IterableDataset[dict[str, Tensor]]):
    def __init__(self, rows: list[Row], plan: Plan, batch_tokens: int) -> None:
        self.plan, self.special_ids, self.seed = plan, read_special_ids(plan), plan.seed
        self.sequence_count = max(1, batch_tokens // plan.max_tokens)
        self.rows: list[Row] = []
        self.stripped_ids: list[TokenIds] = []
        for row in rows:
            if row.fields["derivation"] == "stripped":
                self.stripped_ids[-1] = row.ids
            else:
                self.rows.append(row)
                self.stripped_ids.append(row.ids)

        probabilities = compute_sampling_probabilities(self.rows)
        self.cumulative_probabilities = np.cumsum(probabilities)
        self.priors = compute_source_priors(self.rows, probabilities)
        self.targets = [get_targets(row, plan) for row in self.rows]
        self.class_weights = {
            name: compute_class_weights([targets[name] for targets in self.targets], probabilities, len(labels))
            for name, labels in plan.heads.items()
        }
        self.splice_pools: defaultdict[tuple[int, str, bool], list[int]] = defaultdict(list)
        for index, row in enumerate(self.rows):
            self.splice_pools[row.source, row.fields["language"], row.is_generated].append(index)

    def sample_segments(self, random: np.random.Generator) -> list[tuple[int, TokenIds]]:
        """Returns the parts of one window, each with the index of its row."""
        indices = [min(int(np.searchsorted(self.cumulative_probabilities, random.random())), len(self.rows) - 1)]
        row = self.rows[indices[0]]
        for _ in range(random.integers(1, 3) if random.random() < SPLICE_RATE else 0):
            # Each part's class is drawn independently, so that a boundary alone predicts nothing.
            is_generated = random.random() < GENERATED_FRACTIONS["commit"]
            if pool := self.splice_pools.get((row.source, row.fields["language"], is_generated)):
                indices.insert(random.integers(len(indices) + 1), pool[random.integers(len(pool))])
        is_stripped = random.random() < STRIPPED_RATE
        sequences = [self.stripped_ids[index] if is_stripped else self.rows[index].ids for index in indices]
        max_tokens = (self.plan.max_tokens - 2) // len(indices)
        crops = [crop_lines(ids, max_tokens, self.special_ids.newline, random) for ids in sequences]
        return list(zip(indices, crops, strict=True))

    def get_token_values(self, index: int, window_length: int, is_mixed: bool) -> dict[str, float]:
        row = self.rows[index]
        values: dict[str, float] = {
            **self.targets[index],
            "weight": 1 / math.sqrt(window_length),
            "prior": self.priors[row.source],
            "noise": LABEL_NOISE.get(row.fields["cohort"], DEFAULT_LABEL_NOISE),
            "is_commit": row.is_commit,
        }
        if is_mixed:
            values["kind"] = UNKNOWN if row.is_commit else self.plan.heads["kind"].index("hybrid")
        return values

    def build_batch(self, random: np.random.Generator) -> dict[str, Tensor]:
        batch = PackedBatch(self.sequence_count, self.plan.max_tokens, self.special_ids)
        columns = {name: np.full(batch.ids.size, UNKNOWN, np.int64) for name in self.targets[0]} | {
            name: np.zeros(batch.ids.size, np.float32) for name in FLOAT_COLUMNS
        }
        rejected_count = 0
        while rejected_count < MAX_REJECTED_WINDOWS:
            segments = self.sample_segments(random)
            window = np.concatenate([ids for _, ids in segments])
            offset = batch.add_window(window) if len(window) >= MIN_WINDOW_TOKENS else None
            if offset is None:
                rejected_count += 1
                continue
            is_mixed = len({self.rows[index].is_generated for index, _ in segments}) > 1
            for index, ids in segments:
                for name, value in self.get_token_values(index, len(window), is_mixed).items():
                    columns[name][offset : offset + len(ids)] = value
                offset += len(ids)
        return batch.to_tensors() | {name: torch.from_numpy(column) for name, column in columns.items()}

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        worker = get_worker_info()
        random = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            yield self.build_batch(random)
