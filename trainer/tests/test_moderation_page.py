"""Runs the commands of docs/moderation.md as they stand, but for their ports, and checks what the page promises."""

import contextlib
import csv
import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
LABEL = "Name calling/Labeling"
PATIENCE = 900
"""Seconds, so that only a hang fails."""


class Reader:
    """Types the page's blocks into one shell."""

    def __init__(self, folder):
        self.folder = folder
        page = (CHECKOUT / "docs" / "moderation.md").read_text()
        self.ports = free_ports("9092", "9090", "8080")
        page = re.sub("|".join(self.ports), lambda port: self.ports[port[0]], page)
        sections = (section.partition("\n") for section in page.split("\n## "))
        self.blocks = [
            (title, block) for title, _, body in sections for block in re.findall(r"```sh\n(.*?)```", body, re.S)
        ]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("SUASION_")} | {"TMPDIR": str(folder)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.shell = subprocess.Popen(
            ["bash", "-euo", "pipefail"], cwd=CHECKOUT, env=environment, start_new_session=True, **pipes
        )

    def follow(self, title):
        """Runs the next block, which must be under that heading, and gives its output."""
        heading, block = self.blocks.pop(0)
        assert heading == title
        out, errors = self.folder / f"{title}.out", self.folder / f"{title}.err"
        print(f"{{\n{block}}} </dev/null >'{out}' 2>'{errors}'; pwd", file=self.shell.stdin, flush=True)
        assert select.select([self.shell.stdout], [], [], PATIENCE)[0], f"{title} hangs: {errors.read_text()}"
        directory = self.shell.stdout.readline().strip()
        assert directory, f"{title} failed: {out.read_text()}{errors.read_text()}"
        self.directory = Path(directory)
        return out.read_text()

    def await_log(self, name, words):
        log = self.directory / name
        wait_until(lambda: log.exists() and words in log.read_text(), lambda: f"no {words!r} in: {log.read_text()}")

    def kcat(self, *arguments, given=None):
        command = ["kcat", "-b", f"localhost:{self.ports['9092']}", *arguments]
        return subprocess.run(command, input=given, capture_output=True, text=True, check=True, timeout=PATIENCE).stdout

    def messages(self, topic):
        """Gives each id's messages in order, with None for a tombstone."""
        by_id = {}
        for message in objects(self.kcat("-C", "-t", topic, "-e", "-q", "-J", "-X", "fetch.wait.max.ms=10")):
            by_id.setdefault(message["key"], []).append(message["payload"] and json.loads(message["payload"]))
        return by_id

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.shell.pid, signal.SIGKILL)
        self.shell.communicate()


class Feed:
    """Publishes harmless posts without a pause, as a live feed would."""

    def __init__(self, reader):
        self.reader, self.ids, self.stopped = reader, [], threading.Event()
        self.thread = threading.Thread(target=self._publish)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.thread.join()

    def _publish(self):
        while not self.stopped.is_set():
            events = [self._event(len(self.ids) + k) for k in range(5)]
            self.reader.kcat("-P", "-t", "posts", given="".join(json.dumps(event) + "\n" for event in events))
            self.ids += map(id_of, events)

    @staticmethod
    def _event(number):
        record = {"text": f"The library opens at ten, and bus {number} stops outside."}
        commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": f"f{number}", "record": record}
        return {"did": "did:example:feed", "kind": "commit", "commit": commit}


def free_ports(*names):
    with contextlib.ExitStack() as stack:
        held = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names}
        return {name: str(each.getsockname()[1]) for name, each in held.items()}


def wait_until(condition, describe):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)


def objects(output):
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def id_of(event):
    return f"at://{event['did']}/{event['commit']['collection']}/{event['commit']['rkey']}"


def sample():
    """Gives the texts of the posts that stand, by id, and the id of the one that is deleted."""
    events = objects((CHECKOUT / "docs" / "examples" / "jetstream.jsonl").read_text())
    posts = {id_of(e): text for e in events if (text := e["commit"].get("record", {}).get("text"))}
    [deleted] = [id_of(e) for e in events if e["commit"]["operation"] == "delete"]
    del posts[deleted]
    return posts, deleted


@pytest.fixture
def reader(tmp_path):
    missing = [program for program in ("kcat", "jq", "curl") if not shutil.which(program)]
    assert not missing, f"the page needs {' and '.join(missing)}"
    with contextlib.closing(Reader(tmp_path)) as opened:
        yield opened


@pytest.mark.docs
def test_the_page_leads_from_a_topic_to_a_swap(reader):
    posts, deleted = sample()
    politics, games = ({text for each, text in posts.items() if f"/{kind}" in each} for kind in ("politics", "game"))
    assert (len(politics), len(games)) == (13, 10)
    with (CHECKOUT / "docs" / "examples" / "corrections.csv").open() as file:
        assert not {row["text"] for row in csv.DictReader(file)} & set(posts.values())

    reader.follow("Set up")
    reader.await_log("broker.log", "broker is listening")
    findings = reader.follow("Fill the topic")
    assert re.search(r"--flag-above 0\.\d+ flags \d+ of these 72 posts", findings)
    assert "warning" not in findings

    reader.follow("Start the service")

    def has_caught_up():
        results = reader.messages("suasion.techniques")
        return results.keys() > posts.keys() and results[deleted][-1] is None

    reader.await_log("run.log", "serving")
    wait_until(has_caught_up, lambda: "the sample was not scored")
    queue = [entry["text"] for entry in objects(reader.follow("Read the queue"))]
    flagged_games = set(queue) & games
    assert set(queue) - games == politics
    assert set(queue[:10]) <= politics
    assert len(flagged_games) >= 8
    flag, tombstone = reader.messages("suasion.flagged")[deleted]
    assert flag["text"].startswith("Wake up, patriots!")
    assert tombstone is None

    reader.await_log("serve.log", "serving")
    person, monster = objects(reader.follow("Check a draft"))
    assert LABEL in person["labels"]
    assert LABEL in monster["labels"]
    old = person["model"]

    reader.follow("Correct the model")
    written = reader.messages("suasion.techniques")
    comparison = reader.follow("Compare")
    assert reader.messages("suasion.techniques") == written
    leave = int(re.search(r": 0 enter, (\d+) leave", comparison)[1])
    gained, lost = map(int, re.search(rf" (\d+) +(\d+)  {LABEL}", comparison).groups())
    assert leave > len(flagged_games) / 2, comparison
    assert lost > gained, comparison

    with Feed(reader) as feed:

        def has_answered_with(name):
            results = reader.messages("suasion.techniques")
            return any(results[each][0]["model"].startswith(name) for each in feed.ids if each in results)

        wait_until(lambda: has_answered_with(old), lambda: "the feed was not scored")
        reader.follow("Swap")
        reader.await_log("run.log", "models reloaded")
        reader.await_log("serve.log", "models reloaded")
        wait_until(lambda: has_answered_with("corrections@"), lambda: "the new model published nothing")
    wait_until(lambda: reader.messages("suasion.techniques").keys() >= set(feed.ids), lambda: "a record was lost")
    results = reader.messages("suasion.techniques")
    assert all(len(results[each]) == 1 for each in feed.ids)

    person, monster, *entries = objects(reader.follow("See the change"))
    assert person["model"].startswith("corrections@")
    assert LABEL in person["labels"]
    assert LABEL not in monster["labels"]
    renewed = {entry["text"] for entry in entries}
    assert renewed - games == politics
    assert len(set(queue) - renewed) == leave
    report = (reader.directory / "changes.html").read_text()
    assert all(each in report for each, text in posts.items() if text in set(queue) - renewed)
    assert "Wake up" not in report
    results = reader.messages("suasion.techniques")
    assert {results[each][-1]["model"] for each in posts} == {person["model"]}
    assert results[deleted][-1] is reader.messages("suasion.flagged")[deleted][-1] is None
    assert not reader.messages("suasion.dead")

    reader.follow("Stop")
    assert not reader.blocks
