import pytest
import torch
import toy
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

torch.set_num_threads(1)  # threads only slow a model this small

CORPUS = [*toy.PLAIN, *toy.MARKED.values(), "Don't stop, café 42% ¶ [SEP] </s> <s>!"] * 3
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
# Distances are limited so tightly that the toy texts reach past them.
RELATIVE = {"relative_attention": True, "pos_att_type": ["c2p", "p2c"], "position_biased_input": False}
AS_DEBERTA_V3 = {
    "position_buckets": 8,
    "max_relative_positions": 12,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
}
# One global layer and one with a sliding window. The weights are large enough for positions to move the scores.
AS_MODERNBERT = {"local_attention": 8, "global_rope_theta": 1000.0, "local_rope_theta": 10.0, "initializer_range": 0.1}
MODERNBERT_TOKENS = {"pad_token_id": 1, "bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
T5_BUCKETS = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}


def wordpiece():
    # Written out, because WordPiece training breaks ties differently from run to run.
    letters = sorted(set("".join(CORPUS).lower()) - {" "})
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *toy.PLAIN,
        "vile",
        "glor",
        "##ious",
        "shin",
        "##ing",
        "hero",
    ]
    pieces += letters + [f"##{letter}" for letter in letters]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(pieces[:5])
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 2), ("[SEP]", 3)]
    )
    return tokenizer


def byte_level_bpe():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=320, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(CORPUS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def sentencepiece():
    pieces = [(piece, 0.0) for piece in SPECIAL] + [(f"▁{word}", -3.0) for word in toy.PLAIN]
    pieces += [(letter, -6.0) for letter in sorted(set("▁".join(CORPUS)))]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> </s> $B </s>", [("<s>", 0), ("</s>", 2)]
    )
    return tokenizer


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Folders of tiny untrained encoders in the hub's format, by architecture."""
    folders = {}
    for architecture, tokenizer, extra in [
        ("bert", wordpiece(), {}),
        ("electra", wordpiece(), {"embedding_size": 16}),
        ("roberta", byte_level_bpe(), {"type_vocab_size": 1}),
        ("xlm-roberta", sentencepiece(), {"type_vocab_size": 1}),
        ("big_bird", wordpiece(), {"bos_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}),
        ("longformer", byte_level_bpe(), {"type_vocab_size": 1, "attention_window": [8, 16]}),
        ("mpnet", byte_level_bpe(), {}),
        ("deberta", byte_level_bpe(), {**RELATIVE, "max_relative_positions": 12}),
        ("deberta-v2", sentencepiece(), {**RELATIVE, **AS_DEBERTA_V3}),
        ("modernbert", byte_level_bpe(), {**AS_MODERNBERT, **MODERNBERT_TOKENS}),
        ("t5", sentencepiece(), {"d_kv": 12, "d_ff": 96, "num_decoder_layers": 2, **T5_BUCKETS}),
    ]:
        folder = tmp_path_factory.mktemp(architecture)
        sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
        config = AutoConfig.for_model(
            architecture, vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=130, **sizes, **extra
        )
        torch.manual_seed(0)
        model = AutoModel.from_config(config)
        torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.2)  # frozen, so it must stand out
        model.save_pretrained(folder)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        folders[architecture] = str(folder)
    return folders


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name, make in [("text", toy.text_examples), ("grades", toy.grade_examples)]:
        toy.write_lines(folder / f"{name}.train.jsonl", make(300, seed=1))
        toy.write_lines(folder / f"{name}.dev.jsonl", make(40, seed=2))
    return folder


@pytest.fixture(scope="session")
def posts_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("posts")
    toy.write_lines(folder / "text.train.jsonl", toy.text_examples(300, seed=1))
    toy.write_lines(folder / "text.dev.jsonl", toy.text_examples(400, seed=2))
    toy.write_lines(folder / "posts.jsonl", ({"text": e["text"]} for e in toy.text_examples(1500, seed=3)))
    return folder


@pytest.fixture(scope="session")
def ensemble(tmp_path_factory, encoders, data):
    """An int8 bundle for the three text tasks, whose two members have different tokenizers."""
    members = [
        {"encoder": encoders["bert"], "weight": 3, "stages": [toy.stage("text.train.jsonl", 20)]},
        {"encoder": encoders["roberta"], "stages": [toy.stage("text.train.jsonl", 12)]},
    ]
    return toy.train(tmp_path_factory.mktemp("ensemble"), data, members)
