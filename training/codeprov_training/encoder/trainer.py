"""The training loop. Its schedule follows the clock, so a run fits its time budget on any device."""

import logging
import os
import time
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from .batches import TrainingBatches
from .loss import compute_distillation_loss, compute_label_loss
from .model import DEVICE, IS_CUDA, TokenClassifier
from .plan import PackError

log = logging.getLogger(__name__)

WARMUP_FRACTION = 0.05
LABEL_WEIGHT_WITH_TEACHER = 0.3
# These compile the layers. The schedule and its time budget start after them.
COMPILE_STEPS = 2
LOG_INTERVAL_SECONDS = 20
MAX_LOADER_WORKERS = 6


def _create_loader(batches: TrainingBatches) -> DataLoader[dict[str, Tensor]]:
    if not IS_CUDA:
        return DataLoader(batches, None)
    # Forked workers share the rows, where spawned ones would each get a copy.
    worker_count = min(MAX_LOADER_WORKERS, os.cpu_count() or 1)
    return DataLoader(batches, None, num_workers=worker_count, pin_memory=True, multiprocessing_context="fork")


def _log_losses(step: int, tokens_per_second: float, losses: list[Tensor], model_count: int) -> None:
    means = torch.stack(losses).view(-1, model_count).mean(0)
    if not means.isfinite().all():
        raise PackError(f"the training loss is not finite at step {step}")
    formatted = ", ".join(f"{mean:.4f}" for mean in means.tolist())
    log.info("  step %d: %.0f tokens/s, label loss %s", step, tokens_per_second, formatted)


def train_models(
    models: list[TokenClassifier],
    batches: TrainingBatches,
    learning_rate: float,
    seconds: float,
    teacher: TokenClassifier | None = None,
) -> dict[str, Any]:
    """Trains `models` on the same batches for `seconds`, and returns the totals."""
    optimizers = [
        torch.optim.AdamW(model.train().parameters(), betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
        for model in models
    ]
    class_weights = {name: torch.tensor(weights).float().to(DEVICE) for name, weights in batches.class_weights.items()}
    schedule_start = log_time = time.monotonic()
    step_count, token_count, losses = 0, 0, list[Tensor]()
    for cpu_batch in _create_loader(batches):
        now = time.monotonic()
        if step_count <= COMPILE_STEPS:
            schedule_start, token_count = now, 0
        if (progress := (now - schedule_start) / seconds) >= 1:
            break
        rate = learning_rate * min(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION))
        batch = {name: tensor.to(DEVICE, non_blocking=True) for name, tensor in cpu_batch.items()}
        token_weights = batch["weight"] / batch["weight"].sum().clamp(min=1e-9)
        with torch.no_grad():
            teacher_logits = None if teacher is None else teacher(batch["ids"], batch["window_numbers"])
        for model, optimizer in zip(models, optimizers, strict=True):
            logits = model(batch["ids"], batch["window_numbers"])
            loss = compute_label_loss(logits, batch, batches.plan, class_weights) @ token_weights
            losses.append(loss.detach())
            if teacher_logits is not None:
                distillation_loss = compute_distillation_loss(logits, teacher_logits, batches.plan) @ token_weights
                loss = torch.lerp(distillation_loss, loss, LABEL_WEIGHT_WITH_TEACHER)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        step_count += 1
        token_count += int(cpu_batch["weight"].numpy().astype(bool).sum())
        if now - log_time >= LOG_INTERVAL_SECONDS:
            _log_losses(step_count, token_count / (time.monotonic() - schedule_start), losses, len(models))
            log_time, losses = now, []
    for model in models:
        model.eval()
    return {"steps": step_count, "tokens": token_count, "seconds": time.monotonic() - schedule_start}
