"""Where an example keeps its right answers. The standard tasks have fields of their own, and others go in "tasks"."""

from collections.abc import Mapping
from typing import Any

from .recipe import STANDARD_TASKS, Spec

Example = dict[str, Any]
Span = dict[str, Any]

_SPAN_FIELDS = ("spans", "discourse")
_SOFT_TARGETS = "scores"
"""A teacher's scores, which lie beside its labels until the example is encoded."""


def span_lists(example: Example) -> dict[str, list[Span]]:
    """Gives each list of spans, by its field or by its task's name."""
    lists = {field: example.get(field) for field in _SPAN_FIELDS}
    lists |= {name: gold.get("spans") for name, gold in _own(example).items()}
    return {key: spans for key, spans in lists.items() if spans is not None}


def with_spans(example: Example, lists: Mapping[str, list[Span]]) -> Example:
    """Gives a copy with those lists, which are keyed as by `span_lists`, in place of its own."""
    copy = example | {field: lists[field] for field in _SPAN_FIELDS if field in lists}
    if own := _own(example):
        copy["tasks"] = {name: gold | {"spans": lists[name]} if name in lists else gold for name, gold in own.items()}
    return copy


def without_spans(example: Example) -> Example:
    """Gives a copy that keeps only the labels of its spans."""

    def stripped(gold: Example) -> Example:
        implied = {"labels": sorted({span["label"] for span in gold["spans"]})} if gold.get("spans") is not None else {}
        return implied | {key: value for key, value in gold.items() if key not in _SPAN_FIELDS}

    if own := _own(example):
        return stripped(example) | {"tasks": {name: stripped(gold) for name, gold in own.items()}}
    return {"labels": []} | stripped(example)


def is_harmless(example: Example) -> bool:
    """Whether no task finds anything in it."""
    fields = ("labels", "grades", *_SPAN_FIELDS)
    return not any(gold.get(field) for gold in (example, *_own(example).values()) for field in fields)


def add_answer(example: Example, message: Mapping[str, Any], spec: Spec) -> None:
    """Makes a teacher's message the right answer for its task."""
    name = spec.locates or message["task"]
    gold = example if name in STANDARD_TASKS else example.setdefault("tasks", {}).setdefault(name, {})
    if spec.kind == "multi-label":
        gold |= {"labels": message["labels"], _SOFT_TARGETS: message["scores"]}
    elif spec.kind == "ordinal":
        gold["grades"] = [{key: each[key] for key in ("label", "score")} for each in message.get("fillers", [message])]
    else:
        spans = [{key: span[key] for key in ("label", "start", "end")} for span in message["spans"]]
        gold["discourse" if name == "discourse" else "spans"] = spans


def labelled(text: str, task: str, labels: list[str]) -> Example:
    """Gives an example of a multi-label task."""
    gold = {"labels": labels}
    return {"text": text, **(gold if task in STANDARD_TASKS else {"tasks": {task: gold}})}


def labels_and_unknown(example: Example, task: str) -> tuple[list[str] | None, list[str]]:
    """Reads a multi-label task's answer. Its labels are None if the example has no answer."""
    gold = example if task in STANDARD_TASKS else _own(example).get(task, {})
    return gold.get("labels"), gold.get("unknown", [])


def pop_soft_targets(example: Example) -> dict[str, dict[str, float]]:
    """Takes out a teacher's scores, and gives them by task."""
    golds = {"techniques": example} | _own(example)
    return {name: gold.pop(_SOFT_TARGETS) for name, gold in golds.items() if _SOFT_TARGETS in gold}


def _own(example: Example) -> dict[str, Example]:
    return {name: gold for name, gold in (example.get("tasks") or {}).items() if gold is not None}
