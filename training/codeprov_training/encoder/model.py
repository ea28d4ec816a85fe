"""A ModernBERT with a linear classifier on each token."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import ModernBertModel

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
IS_CUDA = DEVICE.type == "cuda"
# Finite, because some fused attention kernels turn a block of infinities into NaN.
MASKED_SCORE = -30_000.0


class TokenClassifier(nn.Module):
    def __init__(self, backbone: ModernBertModel, output_count: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.classifier = nn.Linear(backbone.config.hidden_size, output_count)
        nn.init.normal_(self.classifier.weight, std=0.01)
        nn.init.zeros_(self.classifier.bias)

    def compile_layers(self) -> None:
        """Layers of one size share their compiled code. One that fails to compile runs uncompiled."""
        torch._dynamo.config.recompile_limit = 64
        torch._dynamo.config.suppress_errors = True
        layer: Any
        for layer in self.backbone.layers:
            # The mask applies the window. This attribute would only make the compiler treat layers as different.
            layer.attn.sliding_window = None
            layer.compile(dynamic=False)

    def forward(self, ids: Tensor, window_numbers: Tensor) -> Tensor:
        """Returns a row of logits for each token. Rotary positions are relative, so windows need no new origin."""
        positions = torch.arange(ids.shape[1], device=ids.device)
        in_window = (window_numbers[:, :, None] == window_numbers[:, None, :])[:, None]
        is_near = (positions[:, None] - positions).abs() <= self.backbone.config.sliding_window
        masks = {"full_attention": in_window, "sliding_attention": in_window & is_near}
        dtype = torch.bfloat16 if ids.is_cuda else torch.float32
        biases = {name: (~mask).to(dtype) * MASKED_SCORE for name, mask in masks.items()}
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=ids.is_cuda):
            states = self.backbone(input_ids=ids, attention_mask=biases).last_hidden_state
        logits: Tensor = self.classifier(states.float())
        return logits.flatten(0, 1)
