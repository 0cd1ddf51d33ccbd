"""Placement and fusion, with ONNX Runtime's real CUDA provider on the stand-in libraries of no_gpu.c."""

import json
import os
import re
import shutil
import signal
import subprocess
import sysconfig
from itertools import groupby, pairwise
from pathlib import Path

import onnx
import pytest
import toy
from test_export import export
from transformers import AutoConfig, AutoModel

from suasion_trainer.cli import main
from suasion_trainer.service import Service

pytestmark = pytest.mark.cuda

PROVIDER = toy.ROOT / ".native/lib/cuda/libonnxruntime_providers_cuda.so"
# PyTorch brings CUDA's headers and cuDNN.
PACKAGES = Path(sysconfig.get_path("purelib"))
HEADERS, CUDNN = PACKAGES / "triton/backends/nvidia/include", PACKAGES / "nvidia/cudnn/lib/libcudnn.so.9"
FLASH, EFFICIENT = "flash_fwd_kernel", "attention_kernel_batched_impl"
TEXT = "Only a traitor would doubt our glorious leader."


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """A folder with the libraries that the provider links to, and cuDNN in a folder inside it."""
    folder = tmp_path_factory.mktemp("libraries")
    symbols = set(re.findall(r" [UT] (_*cu\w+)", output_of("nm", "--dynamic", PROVIDER, CUDNN)))
    (folder / "rest.c").write_text("".join(f"__attribute__((weak)) int {s}(void) {{ return 0; }}\n" for s in symbols))
    output_of("cc", "-c", "-fPIC", f"-I{HEADERS}", Path(__file__).with_name("no_gpu.c"), "rest.c", cwd=folder)
    (folder / "cudnn").mkdir()
    needed = re.findall(r"\[(libcu.*)\]", output_of("readelf", "--dynamic", PROVIDER))
    for path in (*needed, f"cudnn/{CUDNN.name}"):
        flags = f"-Wl,-soname,{Path(path).name},--default-symver,-Bsymbolic"
        output_of("cc", "-shared", flags, "no_gpu.o", "rest.o", "-o", path, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "techniques"
    main([str(toy.ROOT / "models/starter/techniques"), "--precision=float16", "--out", str(folder)])
    return folder


class Device:
    def __init__(self, libraries, folder, *, sm=90, cudnn=True):
        self.log = folder / "launches"
        path = f"{libraries}:{libraries / 'cudnn'}" if cudnn else str(libraries)
        self.environment = os.environ | {"LD_LIBRARY_PATH": path, "NO_GPU_LOG": str(self.log), "NO_GPU_SM": str(sm)}

    def start(self, *arguments):
        command = [Service.find(None).program, *arguments, "--device=cuda", "--batch-tokens=1024"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=self.environment, text=True, **pipes)

    def score(self, bundle, *flags):
        """Gives the exit status, and what the program wrote to standard error."""
        program = self.start("score", "--models", bundle, *flags)
        _, errors = program.communicate(json.dumps({"text": TEXT}))
        return program.returncode, errors

    def runs(self):
        """Gives each thread's runs. A run's events are its copies in, its kernels, and its copies out."""
        by_thread = {}
        for thread, event in (line.split(" ", 1) for line in self.log.read_text().splitlines()):
            runs = by_thread.setdefault(thread, [[]])
            if event != "to host" and runs[-1][-1:] == ["to host"]:
                runs.append([])
            runs[-1].append(event)
        return {thread: runs for thread, runs in by_thread.items() if "gemm" in runs[0]}  # loading only copies


def count(run, kernel):
    return sum(kernel in event for event in run)


def expect_no_detour(run, outputs):
    """An operator on the CPU would need a copy to the host, and then one back."""
    assert count(run, "to host") in outputs
    events = [event for event, _ in groupby(run)]
    # A batched product is sent a list of its matrices.
    assert {after for event, after in pairwise(events[1:]) if event == "to device"} <= {"batched gemm"}


@pytest.mark.parametrize("sm", [80, 90])
def test_every_tier_of_the_starter_is_on_the_gpu_with_flash_attention(libraries, starter, tmp_path, sm):
    device = Device(libraries, tmp_path, sm=sm)
    assert device.score(starter, "--workers=1") == (0, "")  # ONNX Runtime warns of any operator on the CPU
    graphs = [onnx.load(starter / member["graph"]).graph for member in toy.manifest(starter)["members"]]
    depths = {sum(node.op_type == "PackedMultiHeadAttention" for node in graph.node) for graph in graphs}
    (runs,) = device.runs().values()
    assert {count(run, FLASH) for run in runs} == depths  # so every tier was warmed
    for run in runs:
        expect_no_detour(run, {len(graph.output) for graph in graphs})
        assert count(run, "SkipLayerNorm") == count(run, "LayerNorm") == 1 + 2 * count(run, FLASH)
        assert count(run, "cudnn plan") == 0


@pytest.mark.parametrize(
    ("architecture", "attention"),
    [
        *((architecture, FLASH) for architecture in ["bert", "electra", "roberta", "big_bird"]),
        *((architecture, EFFICIENT) for architecture in ["longformer", "mpnet", "deberta", "deberta-v2"]),
    ],
)
def test_every_encoder_stays_on_the_gpu_with_fused_kernels(libraries, encoders, tmp_path, architecture, attention):
    for run in runs_of(architecture, libraries, encoders, tmp_path):
        assert count(run, attention) == count(run, "BiasGelu") + count(run, "FastGelu") == 2


def test_modernbert_has_flash_attention_in_its_global_layers(libraries, encoders, tmp_path):
    for run in runs_of("modernbert", libraries, encoders, tmp_path):
        assert [count(run, kernel) for kernel in (FLASH, EFFICIENT, "RotaryEmbedding", "Gelu")] == [1, 1, 4, 2]


def runs_of(architecture, libraries, encoders, tmp_path):
    """Gives the runs of a tiny encoder, which must stay on the GPU and fuse its layer norms."""
    encoder = shutil.copytree(encoders[architecture], tmp_path / "encoder")
    # As in real encoders, a head's size is then a multiple of 8, which the fused kernels need.
    AutoModel.from_config(AutoConfig.from_pretrained(encoder, num_attention_heads=3)).save_pretrained(encoder)
    export(tmp_path / "bundle", encoder, toy.TEXT_TASKS, "float16")
    device = Device(libraries, tmp_path)
    status, errors = device.score(tmp_path / "bundle", "--workers=1")
    assert status == 0, errors
    (runs,) = device.runs().values()
    for run in runs:
        expect_no_detour(run, {len(toy.TEXT_TASKS)})
        assert count(run, "SkipLayerNorm") >= 4
    return runs


def test_each_worker_keeps_one_thread_and_is_warmed_there_also_by_a_reload(libraries, starter, tmp_path):
    device = Device(libraries, tmp_path)
    with device.start("serve", "--models", starter, "--gpus=0,1", "--listen=127.0.0.1:0") as server:
        try:
            assert any("listening" in line for line in server.stderr)
            warm = device.runs()
            server.send_signal(signal.SIGHUP)
            assert any("reloaded" in line for line in server.stderr)
        finally:
            server.terminate()
    (runs,) = {len(runs) for runs in warm.values()}
    assert (len(warm), runs > 10) == (4, True)
    assert {thread: len(runs) for thread, runs in device.runs().items()} == dict.fromkeys(warm, 2 * runs)


def test_posts_run_on_the_warmed_threads(libraries, starter, tmp_path):
    device = Device(libraries, tmp_path)
    posts = "".join(json.dumps({"text": TEXT * (1 + i % 9)}) + "\n" for i in range(2000))
    answers, _ = device.start("score", "--models", starter, "--tasks=techniques", "--cache-posts=0").communicate(posts)
    assert (answers.count('"scored"'), len(device.runs())) == (2000, 2)


def test_a_window_past_the_position_table_is_refused(libraries, starter, tmp_path):
    bundle = shutil.copytree(starter.parent, tmp_path / "set") / starter.name
    toy.edit_manifest(bundle, lambda content: content["members"][0].update(window=600))
    assert "a trial run with the manifest's window failed" in Device(libraries, tmp_path).score(bundle)[1]


def test_missing_cudnn_is_named(libraries, starter, tmp_path):
    error = Device(libraries, tmp_path, cudnn=False).score(starter)[1].splitlines()[-1]
    assert "cuDNN 9 cannot be loaded" in error
    assert "window" not in error
