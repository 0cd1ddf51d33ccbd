"""Scores a topic as a team would in Python: with transformers in PyTorch, or tuned, on ONNX Runtime."""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, Producer, TopicPartition
from numpy.typing import NDArray

from codec import Codec, Floats, Output

Infer = Callable[[NDArray[np.int64], NDArray[np.int64]], list[Floats]]
Cut = Callable[[list[int]], Iterator[list[int]]]


def in_pytorch(args: argparse.Namespace) -> tuple[Infer, Cut]:
    import torch

    from network import Network

    network = Network.load(args.folder)

    @torch.inference_mode()
    def infer(ids: NDArray[np.int64], mask: NDArray[np.int64]) -> list[Floats]:
        return [output.numpy() for output in network(*map(torch.from_numpy, (ids, mask, np.zeros_like(ids))))]

    def in_arrival_order(lengths: list[int]) -> Iterator[list[int]]:
        for start in range(0, len(lengths), args.posts):
            yield list(range(start, min(start + args.posts, len(lengths))))

    return infer, in_arrival_order


def on_onnxruntime(args: argparse.Namespace) -> tuple[Infer, Cut]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    # Or ONNX Runtime would make, as it loads, the fusion that the graph was saved without.
    session = onnxruntime.InferenceSession(
        args.folder / args.graph, options, disabled_optimizers=["SkipLayerNormFusion"]
    )

    def infer(ids: NDArray[np.int64], mask: NDArray[np.int64]) -> list[Floats]:
        return list(session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}))

    def by_length(lengths: list[int]) -> Iterator[list[int]]:
        batch: list[int] = []
        for index in sorted(range(len(lengths)), key=lengths.__getitem__):
            if batch and (len(batch) + 1) * lengths[index] > args.tokens:
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    return infer, by_length


def score(codec: Codec, texts: list[str], infer: Infer, cut: Cut) -> list[tuple[Any, Any]]:
    posts = [codec.split(text) for text in texts]
    sequences = codec.sequences(posts)
    outputs: list[list[Output]] = [[] for _ in posts]
    for batch in cut([len(sequence.encoding) for sequence in sequences]):
        ids = np.zeros((len(batch), max(len(sequences[index].encoding) for index in batch)), np.int64)
        for line, index in zip(ids, batch, strict=True):
            line[: len(sequences[index].encoding)] = sequences[index].encoding.ids
        for index, techniques, spans in zip(batch, *infer(ids, (ids > 0).astype(np.int64)), strict=True):
            outputs[sequences[index].post].append((sequences[index], techniques, spans))
    return [codec.answer(post, own) for post, own in zip(posts, outputs, strict=True)]


def publish(producer: Producer, prefix: str, source: Message, post_id: str, answers: tuple[Any, Any]) -> None:
    where = {"topic": source.topic(), "partition": source.partition(), "offset": source.offset()}
    headers: Any = [(f"suasion-source-{name}", str(value)) for name, value in where.items()]
    sent = datetime.fromtimestamp(source.timestamp()[1] / 1000, UTC).isoformat()
    common = {
        "schema": 1,
        "id": post_id,
        "outcome": "scored",
        "model": "starter",
        "source": where | {"timestamp": sent},
    }
    for task, answer in zip(("techniques", "spans"), answers, strict=True):
        value = json.dumps(common | {"task": task} | answer)
        # The benchmark tells the processes' answers apart by their partitions.
        producer.produce(f"{prefix}.{task}", value, post_id, partition=source.partition() or 0, headers=headers)


def serve(args: argparse.Namespace) -> None:
    codec, (infer, cut) = Codec(args.folder), {"pytorch": in_pytorch, "onnxruntime": on_onnxruntime}[args.engine](args)
    consumer = Consumer({"bootstrap.servers": args.brokers, "group.id": args.group, "enable.auto.commit": False})
    consumer.assign(
        [TopicPartition(args.topic, int(number), OFFSET_BEGINNING) for number in args.partitions.split(",")]
    )
    producer = Producer({"bootstrap.servers": args.brokers, "acks": "all", "linger.ms": args.linger})
    committed = time.monotonic()
    while True:
        if (first := consumer.poll(0.1)) is None:
            continue
        messages = [first, *consumer.consume(args.posts - 1, 0)]
        values = [json.loads(message.value() or b"") for message in messages]
        for message, value, answers in zip(
            messages, values, score(codec, [value["text"] for value in values], infer, cut), strict=True
        ):
            publish(producer, args.output_prefix, message, value["id"], answers)
        producer.poll(0)
        if time.monotonic() - committed > 1:
            producer.flush()
            consumer.commit()
            committed = time.monotonic()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["pytorch", "onnxruntime"])
    parser.add_argument("--folder", type=Path, required=True, help="what prepare.py wrote")
    for name in ("brokers", "topic", "group", "output-prefix", "partitions"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--posts", type=int, default=512, help="most posts taken at once")
    parser.add_argument("--tokens", type=int, default=256, help="onnxruntime: most tokens in a batch")
    parser.add_argument("--threads", type=int, default=1, help="onnxruntime: threads for each batch")
    parser.add_argument("--graph", default="no-skip-norm.onnx", help="onnxruntime: a graph in the folder")
    parser.add_argument("--linger", type=int, default=1, help="milliseconds that a message waits for others")
    serve(parser.parse_args())
