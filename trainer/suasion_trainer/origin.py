"""The network that training starts from: a pretrained encoder, or a bundle read back to floats."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path

from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel

from .bundle import CONFIG_KEY, MANIFEST, Parts, StoredBundle
from .encoder_graph import check_exportable
from .errors import TrainerError
from .graph import read_graph
from .network import Network
from .recipe import Member, Task, TaskName

log = logging.getLogger(__name__)


def load_member(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
    if (Path(member.encoder) / MANIFEST).is_file():
        return _read_back(member, tasks)
    try:
        config = _adapt(AutoConfig.from_pretrained(member.encoder), member)
        encoder = AutoModel.from_pretrained(member.encoder, config=config, dtype="float32")
        tokenizer = AutoTokenizer.from_pretrained(member.encoder).backend_tokenizer.to_str()
    except (OSError, ValueError) as error:
        raise TrainerError(f"cannot load the encoder {member.encoder}: {error}") from error
    return Parts(member, member.encoder, Network(_without_pooler(encoder), tasks), tokenizer.encode())


def _read_back(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
    bundle = StoredBundle(Path(member.encoder))
    stored = bundle.member(member.encoder_member)
    parameters, metadata = read_graph(bundle.read(stored["graph"]) + bundle.read(stored["embeddings"]))
    config = _adapt(AutoConfig.for_model(**json.loads(metadata[CONFIG_KEY])), member)
    network = Network(_without_pooler(AutoModel.from_config(config)), tasks)

    fresh = [name for name, task in tasks.items() if bundle.labels(name) != task.labels]
    if fresh:
        log.info("%s has no head with these labels for %s: starting anew there", member.encoder, ", ".join(fresh))
    state = network.state_dict()
    network.load_state_dict({key: state[key] if key.split(".")[0] in fresh else parameters[key] for key in state})
    tokenizer = bundle.read(stored["tokenizer"])
    return Parts(member, stored["encoder"], network, tokenizer, not fresh, bundle.terms, bundle.credits)


def _adapt(config: PreTrainedConfig, member: Member) -> PreTrainedConfig:
    check_exportable(config, member.window)
    if member.layers is not None:
        if member.layers > config.num_hidden_layers:
            raise TrainerError(f"{member.encoder} has only {config.num_hidden_layers} layers")
        config.num_hidden_layers = member.layers
    # Attention dropout rules out the fused kernel, and more than doubles the time of a long row on a CPU.
    config.attention_probs_dropout_prob = 0.0
    return config


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    encoder.register_module("pooler", None)
    return encoder
