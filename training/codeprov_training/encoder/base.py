"""Stores the base models and their tokenizer in a pack, and loads them without a network."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer, ModernBertConfig, ModernBertModel

from .plan import STUDENT, TEACHER, PackError, Plan, SpecialIds

MAX_VOCABULARY_SIZE = 2**16
INT8_MAX = 127


def _save_weights(model: ModernBertModel, path: Path) -> None:
    """Rounds each matrix to int8 with a scale per row. Fine-tuning moves the weights further than that."""
    arrays = {}
    for name, tensor in model.state_dict().items():
        values = tensor.float().numpy()
        if values.ndim == 2:
            scales = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-12) / INT8_MAX
            arrays[f"{name}.scales"] = scales
            values = np.rint(values / scales).astype(np.int8)
        arrays[name] = values
    np.savez_compressed(path, allow_pickle=False, **arrays)


def _save_tokenizer(plan: Plan) -> None:
    teacher, student = (AutoTokenizer.from_pretrained(name) for name in (plan.teacher_model, plan.student_model))
    definition = json.loads(student.backend_tokenizer.to_str())
    if teacher.get_vocab() != student.get_vocab() or len(student) > MAX_VOCABULARY_SIZE:
        raise PackError(f"the base models must share one vocabulary of at most {MAX_VOCABULARY_SIZE} tokens")
    # Without added tokens, code that spells a special token stays text.
    definition |= dict.fromkeys(("normalizer", "post_processor", "truncation", "padding")) | {"added_tokens": []}
    text = json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
    (plan.directory / "tokenizer.json").write_text(text, encoding="utf-8")
    [newline] = student.encode("\n", add_special_tokens=False)
    special_ids = SpecialIds(student.cls_token_id, student.sep_token_id, student.pad_token_id, newline)
    (plan.directory / "special-ids.json").write_text(json.dumps(asdict(special_ids)))


def _read_config(name: str) -> ModernBertConfig:
    try:
        config = AutoConfig.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise PackError(f"cannot load {name} (--base-model names another): {str(error).splitlines()[0]}") from None
    if not isinstance(config, ModernBertConfig):
        raise PackError(f"{name} has model type {config.model_type}; expected modernbert")
    return config


def _truncate_config(config: ModernBertConfig, layer_count: int) -> None:
    config.layer_types = list(config.layer_types or ())[:layer_count]
    config.num_hidden_layers = layer_count


def save_base_models(plan: Plan) -> None:
    teacher_config, student_config = _read_config(plan.teacher_model), _read_config(plan.student_model)
    if (layer_count := max(plan.student_layers)) > student_config.num_hidden_layers:
        raise PackError(f"--student-layers is {layer_count}, but the base model has {student_config.num_hidden_layers}")
    _truncate_config(student_config, layer_count)
    _save_tokenizer(plan)
    for role, name, config in (
        (TEACHER, plan.teacher_model, teacher_config),
        (STUDENT, plan.student_model, student_config),
    ):
        config.save_pretrained(plan.directory / "base" / role)
        model = ModernBertModel.from_pretrained(name, config=config, dtype=torch.float32)
        _save_weights(model, plan.directory / "base" / role / "weights.npz")


def load_backbone(plan: Plan, role: str, layer_count: int | None = None) -> ModernBertModel:
    """Returns the base model of `role` in fp32, with only its lowest `layer_count` layers if that is given."""
    directory = plan.directory / "base" / role
    config = ModernBertConfig.from_pretrained(directory)
    _truncate_config(config, layer_count or config.num_hidden_layers)
    with np.load(directory / "weights.npz") as arrays:
        weights = {
            name: torch.from_numpy(arrays[name] * arrays.get(f"{name}.scales", np.float32(1)))
            for name in arrays.files
            if not name.endswith(".scales")
        }
    backbone: ModernBertModel = ModernBertModel.from_pretrained(
        None, config=config, state_dict=weights, dtype=torch.float32, attn_implementation="sdpa"
    )
    return backbone
