"""Trains the bundle in toy/: a real ONNX encoder so small that the tests spend their time on Kafka."""

import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "trainer" / "tests"))
import toy  # noqa: E402

# Words that break inference: the first has NaN for an embedding, and the second has none, so its whole batch fails.
POISONS = ["hemlock", "arsenic"]


def save_encoder(folder):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *toy.PLAIN, *" ".join(toy.MARKED.values()).split(), *POISONS]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)

    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(pieces) - 1, max_position_embeddings=130, **sizes))
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.2)  # frozen, so it must stand out
    model.get_input_embeddings().weight.data[-1] = torch.nan
    model.save_pretrained(folder)


def save_greed():
    """The end of a graph's file: one more output, which needs a petabyte when a batch has over four rows."""
    greed = onnx.parser.parse_graph(f"""greed () => (float[1] greed) {{
        rows = Shape<end=1>(input_ids)  room = Constant<value_ints=[4]>()  none = Constant<value_ints=[0]>()
        over = Sub(rows, room)  excess = Max(over, none)  much = Constant<value_ints=[{2**48}]>()
        size = Mul(excess, much)  hoard = ConstantOfShape(size)  greed = ReduceSum(hoard)
    }}""")
    (HERE / "room-for-four-rows.pb").write_bytes(onnx.ModelProto(graph=greed).SerializeToString())


def main():
    save_greed()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    # Relative paths keep the scratch folder's name out of the manifest.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        save_encoder("toy-encoder")
        toy.write_lines(Path("text.train.jsonl"), toy.text_examples(300, seed=1))
        toy.write_lines(Path("text.dev.jsonl"), toy.text_examples(40, seed=2))
        member = {"encoder": "toy-encoder", "stages": [toy.stage("text.train.jsonl", 30)]}
        tasks = {name: toy.TEXT_TASKS[name] for name in ("techniques", "spans")}
        bundle = toy.train(Path("run"), Path(), [member], tasks=tasks)
        shutil.rmtree(HERE / "toy", ignore_errors=True)
        shutil.copytree(bundle, HERE / "toy")


if __name__ == "__main__":
    main()
