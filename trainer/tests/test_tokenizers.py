"""The token ids that Go builds are Hugging Face's."""

import hashlib
import json

import pytest
import toy
from tokenizers.models import WordPiece
from transformers import AutoTokenizer, PreTrainedTokenizerFast

# Already in normal form, so that both sides tokenize the same characters.
TEXTS = [
    "the river",
    "Don't stop: 42% of the CAFÉ's bread (really!) costs $3.50...",
    "first line ¶ second line",
    "emoji: 😀 and 中文 and שלום",
    "supercalifragilistic" * 2,
    "# hashtag @ name under_score",
]
HUB_TOKENIZERS = [
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
    "answerdotai/ModernBERT-base",
    "google-t5/t5-small",
]


def encode(folder, reference, task, head, examples):
    definition = reference.backend_tokenizer.to_str().encode()
    (folder / "tokenizer.json").write_bytes(definition)
    manifest = {
        "format": 1,
        "normalizer": 1,
        "name": "draft",
        "tasks": {task: {"labels": ["x"], **head}},
        "members": [{"weight": 1, "tokenizer": "tokenizer.json", "window": 512}],
        "files": {"tokenizer.json": hashlib.sha256(definition).hexdigest()},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return toy.suasion("encode", folder, toy.write_lines(folder / "examples.jsonl", examples))


def encode_texts(folder, reference, texts):
    return encode(folder, reference, "techniques", {"threshold": 0.5}, [{"text": t, "labels": []} for t in texts])


@pytest.fixture(
    params=[
        pytest.param("bert", id="WordPiece"),
        pytest.param("roberta", id="byte-level BPE"),
        pytest.param("xlm-roberta", id="SentencePiece"),
        pytest.param("starter"),
        *(pytest.param(name, marks=pytest.mark.hub) for name in HUB_TOKENIZERS),
    ]
)
def reference(request, encoders):
    if request.param == "starter":
        (file,) = (toy.ROOT / "models/starter/shared").glob("tokenizer-*.json")
        return PreTrainedTokenizerFast(tokenizer_file=str(file))
    return AutoTokenizer.from_pretrained(encoders.get(request.param, request.param))


def test_single_texts(tmp_path, reference):
    left_out = "😀" if isinstance(reference.backend_tokenizer.model, WordPiece) else ""
    for text, sequence in zip(TEXTS, encode_texts(tmp_path, reference, TEXTS), strict=True):
        expected = reference(text.replace(left_out, ""), return_token_type_ids=True)
        assert (sequence["input_ids"], sequence["token_type_ids"]) == (
            expected["input_ids"],
            expected["token_type_ids"],
        )
        assert sorted(set(sequence["words"])) == [-1, *(i for i, word in enumerate(text.split()) if word != left_out)]


def test_pairs(tmp_path, reference):
    pairs = list(zip(["", *TEXTS[1:]], reversed(TEXTS), strict=True))
    examples = [
        {
            "clarification": {"title": title, "sentence": f"{text} ______, then", "fillers": ["the garden"]},
            "grades": [{"label": "x", "score": 3}],
        }
        for title, text in pairs
    ]
    sequences = encode(tmp_path, reference, "plausibility", {"class_weights": [1]}, examples)
    for (title, text), sequence in zip(pairs, sequences, strict=True):
        passage = f"{text} the garden, then"
        expected = reference([title], [passage], return_token_type_ids=True, return_offsets_mapping=True)
        assert [sequence["input_ids"]] == expected["input_ids"]
        assert [sequence["token_type_ids"]] == expected["token_type_ids"]
        focus = expected["offset_mapping"][0][slice(*sequence["focus"])]
        assert passage[focus[0][0] : focus[-1][1]].strip() == "the garden"


def test_special_tokens_in_a_text_stay_text(tmp_path, reference):
    (sequence,) = encode_texts(tmp_path, reference, ["a [SEP] b </s> c <s> [CLS]"])
    frame = reference("")["input_ids"]
    assert [token for token in sequence["input_ids"] if token in frame] == frame
