"""Losses for each token."""

import torch
from torch import Tensor
from torch.nn import functional

from .plan import COMMIT_COLUMN, COURSEWORK_COLUMN, Plan
from .targets import UNKNOWN

HEAD_WEIGHTS = {"commit_family": 0.3, "snippet_family": 0.15, "kind": 0.1}
# Commits supply the coursework output with most of its languages, but are not coursework.
COMMIT_WEIGHT_IN_COURSEWORK = 0.2
TEMPERATURE = 2.0
DISTILLED_COURSEWORK_WEIGHT = 0.4
DISTILLED_HEAD_WEIGHT = 0.5


def _compute_noisy_loss(logits: Tensor, labels: Tensor, noise: Tensor) -> Tensor:
    """The negative log-likelihood of binary `labels`, of which a fraction `noise` is arbitrary."""
    probability = torch.sigmoid(logits * (2 * labels - 1))
    return -torch.log((1 - noise) * probability + noise + 1e-9) * (labels != UNKNOWN)


def compute_label_loss(
    logits: Tensor, batch: dict[str, Tensor], plan: Plan, class_weights: dict[str, Tensor]
) -> Tensor:
    loss = _compute_noisy_loss(logits[:, COMMIT_COLUMN] + batch["prior"], batch["commit"], batch["noise"])
    coursework_loss = _compute_noisy_loss(logits[:, COURSEWORK_COLUMN], batch["coursework"], batch["noise"])
    loss = loss + coursework_loss * torch.where(batch["is_commit"] > 0, COMMIT_WEIGHT_IN_COURSEWORK, 1.0)
    for name, columns in plan.head_columns.items():
        loss = loss + HEAD_WEIGHTS[name] * functional.cross_entropy(
            logits[:, columns], batch[name], class_weights[name], ignore_index=UNKNOWN, reduction="none"
        )
    return loss


def compute_distillation_loss(logits: Tensor, teacher_logits: Tensor, plan: Plan) -> Tensor:
    student, teacher = logits / TEMPERATURE, teacher_logits / TEMPERATURE
    binary = functional.binary_cross_entropy_with_logits(student[:, :2], teacher[:, :2].sigmoid(), reduction="none")
    loss = binary[:, COMMIT_COLUMN] + DISTILLED_COURSEWORK_WEIGHT * binary[:, COURSEWORK_COLUMN]
    for name, columns in plan.head_columns.items():
        head_loss = functional.cross_entropy(student[:, columns], teacher[:, columns].softmax(1), reduction="none")
        loss = loss + DISTILLED_HEAD_WEIGHT * HEAD_WEIGHTS[name] * head_loss
    return loss * TEMPERATURE**2
