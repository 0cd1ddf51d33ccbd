"""The network that training starts from: a pretrained encoder, or a bundle read back to floats."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel

from .bundle import CONFIG_KEY, MANIFEST, Parts, StoredBundle
from .encoders import family_of
from .errors import TrainerError
from .graph import read_graph, stored_ranges
from .heads import LabelWords
from .network import Network, module_name
from .recipe import HEAD_WIDTH, Member, Task, TaskName, multi_label_tasks

log = logging.getLogger(__name__)


def load_member(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
    if not member.weight:
        tasks = multi_label_tasks(tasks)
    parts = _narrow(member, tasks) if member.width else _load(member, tasks)
    if member.embeddings:
        parts = _with_embeddings(parts, _load(Member(encoder=member.embeddings, layers=1, window=member.window), {}))
    for head in parts.network.heads.values():
        if isinstance(head, LabelWords) != parts.network.config.is_encoder_decoder:
            raise TrainerError("T5 serves only ordinal tasks with grader: label_words, and that grader needs T5")
        if isinstance(head, LabelWords) and not parts.trained:
            _start_label_words(head, parts)
    if member.lora:
        parts.network.add_lora(member.lora)
    return parts


def _load(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
    return (_read_back if (Path(member.encoder) / MANIFEST).is_file() else _pretrained)(member, tasks)


def _pretrained(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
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
    parameters, smoothing, metadata = read_graph(bundle.read(stored["graph"]) + bundle.read(stored["embeddings"]))
    config = _adapt(AutoConfig.for_model(**json.loads(metadata[CONFIG_KEY])), member)
    network = Network(_without_pooler(AutoModel.from_config(config)), tasks)

    fresh = [name for name, task in tasks.items() if not bundle.has_head(name, task)]
    untrained = tuple(f"{module_name(name)}." for name in fresh)
    network.smoothing = smoothing and {name: each for name, each in smoothing.items() if not name.startswith(untrained)}
    network.ranges = {name: each for name, each in stored_ranges(metadata).items() if name in network.linear_layers}
    if fresh:
        log.info("%s has no such head for %s: starting anew there", member.encoder, ", ".join(fresh))
    for name, parameter in network.named_parameters():
        # A graph leaves out only what has no effect, such as Longformer's global attention.
        if name in parameters and not name.startswith(untrained):
            parameter.data.copy_(parameters[name])
    tokenizer = bundle.read(stored["tokenizer"])
    return Parts(member, stored["encoder"], network, tokenizer, not fresh, [bundle.recipe()])


def _table(parts: Parts) -> Tensor:
    assert isinstance(parts.network.encoder, PreTrainedModel)
    return parts.network.encoder.get_input_embeddings().get_parameter("weight").data


def _with_embeddings(parts: Parts, donor: Parts) -> Parts:
    """Gives an encoder the tokenizer and embedding table of a relative, which a set then stores once."""
    own, other = (Tokenizer.from_str(each.tokenizer.decode()).get_vocab() for each in (parts, donor))
    if own != other or _table(parts).shape != _table(donor).shape:
        raise TrainerError(f"embeddings: {donor.pretrained} has another vocabulary or width than {parts.pretrained}")
    _table(parts).copy_(_table(donor))
    name = f"{parts.pretrained} on the embeddings of {donor.pretrained}"
    learned_from = [*parts.learned_from, *donor.learned_from]
    return replace(parts, pretrained=name, tokenizer=donor.tokenizer, learned_from=learned_from)


def _narrow(member: Member, tasks: Mapping[TaskName, Task]) -> Parts:
    """A new network on another's tokenizer and embedding table, which a bundle then stores once."""
    assert member.width
    donor = _load(member.model_copy(update={"layers": 1}), {})
    table = _table(donor)
    sizes = {"vocab_size": len(table), "embedding_size": table.shape[1], "max_position_embeddings": member.window}
    sizes |= {"hidden_size": member.width, "intermediate_size": 4 * member.width}
    # With fixed scales ReLU costs nothing, where GELU would take an eighth of the time.
    config = AutoConfig.for_model("electra", num_attention_heads=member.width // HEAD_WIDTH, hidden_act="relu", **sizes)
    encoder = AutoModel.from_config(_adapt(config, member))
    encoder.get_input_embeddings().weight.data.copy_(table)
    name = f"{member.layers} layers of {member.width} on the embeddings of {donor.pretrained}"
    return Parts(member, name, Network(encoder, tasks), donor.tokenizer, learned_from=donor.learned_from)


def _start_label_words(head: LabelWords, parts: Parts) -> None:
    tokenizer = Tokenizer.from_str(parts.tokenizer.decode())
    tokens = [tokenizer.encode(label.lower(), add_special_tokens=False).ids[0] for label in head.task.labels]
    if len(set(tokens)) < len(tokens):
        raise TrainerError("label_words needs labels that start with different tokens")
    head.start_from(parts.network.get_parameter("encoder.shared.weight").data, tokens)


def _adapt(config: PreTrainedConfig, member: Member) -> PreTrainedConfig:
    family = family_of(config)
    family.check(config, member.window)
    if member.layers is not None:
        if member.layers > config.num_hidden_layers:
            raise TrainerError(f"{member.encoder} has only {config.num_hidden_layers} layers")
        config.num_hidden_layers = member.layers
    if member.dropout is not None:
        family.set_dropout(config, member.dropout)
    family.adapt(config)
    return config


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    encoder.register_module("pooler", None)
    return encoder
