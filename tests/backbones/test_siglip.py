"""Our own graphs of SigLIP, beside transformers."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from retag.backbones import siglip
from retag.backbones.catalog import load_backbone
from retag.backbones.model_files import PINNED, SIGLIP2, ModelFiles
from retag.backbones.siglip.towers import rotation
from retag.errors import RetagError
from tests.helpers import SAMPLE
from tests.models import tiny_siglip

PHOTOS = sorted((SAMPLE / "photos").iterdir())[:5]
TEXTS = ["a photo of a heron.", "ein schiff", "猫", "very long " * 50]


def ours(backbone, patches=False):
    return backbone.describe(list(map(backbone.decoder(), PHOTOS)), patches)


def embeddings(described):
    return np.array([photo.embedding for photo in described], np.float32)


def theirs(folder, pictures):
    """Unit vectors of the photos, of their patches and of the texts."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = transformers.AutoModel.from_pretrained(folder)
    prepare = transformers.SiglipImageProcessorPil.from_pretrained(folder)
    length = model.config.text_config.max_position_embeddings
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS, padding="max_length", truncation=True, max_length=length, return_tensors="pt"
    )
    with torch.inference_mode():
        seen = model.vision_model(**prepare(list(pictures), return_tensors="pt"))
        read = model.text_model(tokens["input_ids"])
    outputs = seen.pooler_output, seen.last_hidden_state, read.pooler_output
    return [torch.nn.functional.normalize(output, dim=-1).numpy() for output in outputs]


@pytest.mark.parametrize(("precision", "within"), [("full", 0.002), ("fast", 0.04)])
def test_a_tiny_model_agrees_with_transformers(tiny_backbone, precision, within):
    backbone = load_backbone(str(tiny_backbone), precision)
    assert isinstance(backbone, siglip.Siglip)
    photos, patches, texts = theirs(tiny_backbone, map(backbone.decoder(), PHOTOS))
    described = ours(backbone, patches=True)
    np.testing.assert_allclose(embeddings(described), photos, atol=within)
    np.testing.assert_allclose([photo.descriptors for photo in described], patches, atol=within)
    np.testing.assert_allclose(backbone.read(TEXTS), texts, atol=within)


@pytest.mark.real_model
def test_the_default_model_in_8_bits_agrees_with_transformers_in_32():
    backbone = load_backbone(SIGLIP2)
    photos, _, texts = theirs(ModelFiles(SIGLIP2).folder, map(Image.open, PHOTOS))
    assert ModelFiles(SIGLIP2).folder.name == PINNED[SIGLIP2]
    assert (embeddings(ours(backbone)) * photos).sum(1).mean() > 0.998
    assert (backbone.read(TEXTS[:3]) * texts[:3]).sum(1).mean() > 0.999


def test_a_vector_depends_on_neither_jobs_nor_company(tmp_path):
    folder = str(tiny_siglip(tmp_path, width=256))
    alone, crowded = load_backbone(folder, jobs=1), load_backbone(folder, jobs=3)
    pictures = list(map(alone.decoder(), PHOTOS))
    with ThreadPoolExecutor(3) as pool:
        each = pool.map(lambda picture: crowded.describe([picture], False)[0], pictures)
    np.testing.assert_array_equal(embeddings(each), embeddings(ours(alone)))
    np.testing.assert_array_equal(crowded.read(TEXTS * 5)[-1], alone.read(TEXTS[-1:])[0])


def test_the_graph_for_older_processors_gives_the_same_vectors(
    tiny_backbone, tmp_path, monkeypatch
):
    exact = load_backbone(str(tiny_backbone), "full")
    photos, texts = embeddings(ours(exact)), exact.read(TEXTS)
    monkeypatch.setenv("RETAG_CACHE", str(tmp_path))
    for module in ("layers", "runtime"):
        monkeypatch.setattr(f"retag.backbones.siglip.{module}.HAS_BFLOAT", False)
    backbone = siglip.Siglip(ModelFiles(str(tiny_backbone)), "fast", 1)
    np.testing.assert_allclose(embeddings(ours(backbone)), photos, atol=0.04)
    np.testing.assert_allclose(backbone.read(TEXTS), texts, atol=0.04)
    assert all("Convolution" in graph.read_text() for graph in tmp_path.glob("models/*.xml"))


RACE = """
import faulthandler, sys, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from retag.backbones.siglip.runtime import Runner, openvino
runner = Runner(openvino.Core().read_model(sys.argv[1]), False, 8)
faulthandler.dump_traceback_later(60, exit=True)
gate, words = threading.Barrier(8), np.zeros((8, 32, 64), np.float32)
with ThreadPoolExecutor(8) as pool:
    list(pool.map(lambda _: (gate.wait(), runner.run(words)), range(8)))
"""


def test_many_threads_may_be_the_first_to_use_the_runtime(tiny_backbone, tmp_path, monkeypatch):
    """With no warming up, about one process in six hangs."""
    monkeypatch.setenv("RETAG_CACHE", str(tmp_path))
    siglip.Siglip(ModelFiles(str(tiny_backbone)), "fast", 1).read(["gnu"])
    [graph] = tmp_path.glob("models/*.xml")
    for _ in range(20):
        subprocess.run([sys.executable, "-c", RACE, graph], check=True)


def test_the_way_to_a_gpu_gives_the_same_vectors(tiny_backbone, monkeypatch):
    pytest.importorskip("transformers")
    expected = embeddings(ours(load_backbone(str(tiny_backbone), "full")))
    monkeypatch.setattr(siglip, "has_gpu", lambda: True)
    backbone = siglip.Siglip(ModelFiles(str(tiny_backbone)), "full", 1)
    monkeypatch.setattr(backbone, "_runner", None)
    np.testing.assert_allclose(embeddings(ours(backbone)), expected, atol=0.002)


def test_the_rotation_keeps_what_normalisation_sees():
    tokens = np.random.default_rng(0).normal(size=(5, 48))
    tokens[:, 7] = 100
    turned = tokens @ rotation(48).T
    np.testing.assert_allclose(turned.mean(1), 0, atol=1e-5)
    np.testing.assert_allclose(turned.std(1), tokens.std(1), rtol=1e-5)
    assert np.abs(turned).max() < 50


def test_runs_at_once_convert_the_model_once_and_report_to_nobody(tiny_backbone, tmp_path):
    script = (
        "import logging, sys; logging.basicConfig(level='INFO');"
        "from retag.backbones.catalog import load_backbone;"
        "print(load_backbone(sys.argv[1]).read(['gnu']).sum(), [m for m in sys.modules if "
        "m.startswith(('torch', 'openvino_telemetry', 'openvino.tools.ovc'))])"
    )
    options = {"env": os.environ | {"RETAG_CACHE": str(tmp_path)}, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", script, tiny_backbone]
    runs = [subprocess.Popen(command, **options, **pipes) for _ in range(2)]
    results, messages = zip(*(run.communicate() for run in runs), strict=True)
    assert results[0] == results[1] and results[0].endswith(" []\n")
    assert "".join(messages).count("Preparing the model") == 1
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("part", ["xml", "bin"])
def test_a_damaged_conversion_is_made_again(tiny_backbone, tmp_path, monkeypatch, part):
    def read():
        return siglip.Siglip(ModelFiles(str(tiny_backbone)), "fast", 1).read(TEXTS)

    monkeypatch.setenv("RETAG_CACHE", str(tmp_path))
    before, [kept] = read(), tmp_path.glob(f"models/*.{part}")
    half = kept.read_bytes()[: kept.stat().st_size // 2]
    kept.unlink()
    kept.write_bytes(half)
    np.testing.assert_array_equal(read(), before)


@pytest.mark.parametrize("fault", ["cut off", "more layers", "other size", "odd mean"])
def test_a_folder_that_does_not_hold_together_is_refused(tmp_path, fault):
    folder = tiny_siglip(tmp_path)
    names = "config.json", "preprocessor_config.json"
    config, steps = (json.loads((folder / name).read_text()) for name in names)
    if fault == "cut off":
        os.truncate(folder / "model.safetensors", 20_000)
    elif fault == "more layers":
        config["vision_config"]["num_hidden_layers"] = 4
    elif fault == "other size":
        config["vision_config"]["image_size"] = steps["size"]["width"] = 48
        steps["size"]["height"] = 48
    else:
        steps["image_mean"] = [0.5, 0.5]
    for name, content in zip(names, (config, steps), strict=True):
        (folder / name).write_text(json.dumps(content))
    with pytest.raises(RetagError, match="cannot use the model"):
        ours(load_backbone(str(folder)))
