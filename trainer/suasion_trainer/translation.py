"""Back-translation: a text into another language and back, which rewords it."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from .errors import TrainerError

_BATCH_TEXTS = 16
_MOST_TOKENS = 256


def back_translate(texts: Sequence[str], translators: Sequence[str], device: torch.device) -> list[str]:
    """Samples, so that the copies of one text differ. The caller seeds PyTorch."""
    for name in translators:
        try:
            tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise TrainerError(f"cannot load the translator {name}: {error}") from error
        texts = [
            text
            for start in range(0, len(texts), _BATCH_TEXTS)
            for text in _translate(texts[start : start + _BATCH_TEXTS], tokenizer, model.to(device))
        ]
    return list(texts)


def _translate(texts: Sequence[str], tokenizer: Any, model: Any) -> list[str]:
    inputs = tokenizer(list(texts), return_tensors="pt", padding=True, truncation=True, max_length=_MOST_TOKENS)
    ids, mask = inputs["input_ids"].to(model.device), inputs["attention_mask"].to(model.device)
    longest = min(_MOST_TOKENS, 2 * ids.shape[1])
    outputs = model.generate(ids, attention_mask=mask, do_sample=True, top_k=10, num_beams=1, max_length=longest)
    translated: list[str] = tokenizer.batch_decode(outputs, skip_special_tokens=True)
    return translated
