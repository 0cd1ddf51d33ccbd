"""One module for each family of pretrained encoders: what it needs, how it runs, and its fused ONNX form."""

from transformers import PreTrainedConfig

from ..errors import TrainerError
from .base import Family
from .bert import Bert, BigBird, Longformer, Roberta
from .deberta import Deberta, DebertaV2
from .modernbert import ModernBert
from .mpnet import MPNet
from .t5 import T5

_FAMILIES: dict[str, Family] = {
    "bert": Bert(),
    "big_bird": BigBird(),
    "deberta": Deberta(),
    "deberta-v2": DebertaV2(),
    "electra": Bert(),
    "longformer": Longformer(),
    "modernbert": ModernBert(),
    "mpnet": MPNet(),
    "roberta": Roberta(),
    "t5": T5(),
    "xlm-roberta": Roberta(),
}


def family_of(config: PreTrainedConfig) -> Family:
    if config.model_type not in _FAMILIES:
        raise TrainerError(f"cannot export a {config.model_type} encoder, only {', '.join(_FAMILIES)}")
    return _FAMILIES[config.model_type]


__all__ = ["Family", "family_of"]
