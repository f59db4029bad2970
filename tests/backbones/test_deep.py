"""These run real models. DINOv2 is downloaded on first use; the others are tiny and untrained."""

import json

import h5py
import numpy as np
import pytest
from PIL import Image

from retag.backbones.choice import DINOV2
from tests.helpers import SAMPLE, copy_scenes, read_scores

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def embeddings_of(work):
    with h5py.File(work / "features.h5") as file:
        return file["embeddings"][:].astype(np.float32)


@pytest.mark.real_model
def test_dinov2_agrees_with_transformers_own_pipeline(retag, tmp_path):
    source, work = tmp_path / "source", tmp_path / "work"
    arguments = copy_scenes(source, 3)
    square = Image.open(SAMPLE / "photos/scene001.jpg").resize((224, 224))
    square.save(source / "photos/square.png")
    retag("run", *arguments, "--backbone", "dinov2", "--work", work)
    settings = json.loads(retag("inspect", "--work", work, "--json").stdout)
    assert settings["backbone"] == DINOV2

    prepare = transformers.BitImageProcessorPil.from_pretrained(DINOV2, do_resize=False)
    with torch.inference_mode():
        model = transformers.AutoModel.from_pretrained(DINOV2)
        states = model(**prepare(square, return_tensors="pt")).last_hidden_state[0].numpy()
    expected = np.concatenate([states[0], states[1:].mean(0)])
    assert np.corrcoef(embeddings_of(work)[-1], expected)[0, 1] > 0.995


@pytest.mark.real_model
def test_patch_words_feed_the_papers_method_alike_for_any_jobs(retag, tmp_path):
    arguments = *copy_scenes(tmp_path / "source", 18), "--min-uses", 2, "--words", 20
    paper = "--preset", "paper", "--backbone", "dinov2"
    for jobs in (1, 2):
        retag("run", *arguments, *paper, "--jobs", jobs, "--work", tmp_path / str(jobs))
    np.testing.assert_array_equal(read_scores(tmp_path / "1")[2], read_scores(tmp_path / "2")[2])
    with h5py.File(tmp_path / "1/words.h5") as file:
        assert set(file["counts"][:].sum(1)) == {11 * 11}  # 192×144 pixels are not enlarged


def tiny_model(kind, folder):
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    vision = small | {"image_size": 32, "patch_size": 16}
    config = {
        "vit": lambda: transformers.ViTConfig(**vision),
        "resnet": lambda: transformers.ResNetConfig(hidden_sizes=[8, 16], depths=[1, 1]),
        "siglip": lambda: transformers.SiglipConfig(text_config=small, vision_config=vision),
    }[kind]()
    steps = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(steps))
    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *("##" + c for c in letters)]
    transformers.BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    return folder


@pytest.mark.parametrize(("kind", "width"), [("vit", 32), ("resnet", 16), ("siglip", 16)])
def test_a_model_from_a_folder(retag, tmp_path, kind, width):
    backbone, work = tiny_model(kind, tmp_path / "model"), tmp_path / "work"
    arguments = copy_scenes(tmp_path / "source", 6)
    retag("run", *arguments, "--backbone", backbone, "--min-uses", 1, "--work", work)
    assert embeddings_of(work).shape == (6, width)
    unseen = retag("rank", "giraffe", "--work", work, status=0 if kind == "siglip" else 1)
    assert len(unseen.stdout.splitlines()) == (6 if kind == "siglip" else 0)
