"""These run real models. DINOv2 is downloaded on first use; the others are tiny and untrained."""

import json
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from PIL import Image

from retag.backbones.catalog import load_backbone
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


SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = SMALL | {"image_size": 32, "patch_size": 16}
SQUEEZE = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
CROP = {
    "image_processor_type": "CLIPImageProcessor",
    "size": {"shortest_edge": 40},
    "crop_size": 32,
}
FLEXIBLE = {"image_processor_type": "Siglip2ImageProcessor", "max_num_patches": 16}
MODELS = {
    "vit": (VISION, SQUEEZE | {"image_mean": [0.1, 0.5, 0.9], "resample": 0}),
    "vit_mae": (VISION, SQUEEZE),
    "resnet": ({"hidden_sizes": [8, 16], "depths": [1, 1]}, SQUEEZE),
    "clip": ({"text_config": SMALL, "vision_config": VISION, "projection_dim": 8}, CROP),
    "siglip2": ({"text_config": SMALL, "vision_config": SMALL}, FLEXIBLE),
    "bert": (SMALL, SQUEEZE),
}


def tiny_model(kind, folder):
    shape, steps = MODELS[kind]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **shape)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(steps))
    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *("##" + c for c in letters)]
    tokenizer = transformers.BertTokenizer({piece: at for at, piece in enumerate(pieces)})
    tokenizer.save_pretrained(folder)
    return folder


def by_transformers(kind, folder, photo):
    steps = MODELS[kind][1]
    prepare = getattr(transformers, steps["image_processor_type"] + "Pil").from_pretrained(folder)
    inputs = prepare(Image.open(photo), return_tensors="pt")
    options = {"mask_ratio": 0.0} if kind == "vit_mae" else {}
    model = transformers.AutoModel.from_pretrained(folder, **options)
    with torch.inference_mode():
        if kind in ("clip", "siglip2"):
            pooled = model.get_image_features(**inputs).pooler_output[0]
            return pooled / pooled.norm()
        states = model(**inputs).last_hidden_state[0]
    return states.mean((1, 2)) if kind == "resnet" else torch.cat([states[0], states[1:].mean(0)])


@pytest.mark.parametrize("kind", ["vit", "vit_mae", "resnet", "clip", "siglip2"])
def test_a_model_from_a_folder_is_prepared_for_as_it_asks(retag, tmp_path, kind):
    backbone, work = tiny_model(kind, tmp_path / "model"), tmp_path / "work"
    arguments = *copy_scenes(tmp_path / "source", 6), "--precision", "full", "--jobs", 1
    retag("run", *arguments, "--backbone", backbone, "--min-uses", 1, "--work", work)
    expected = by_transformers(kind, backbone, SAMPLE / "photos/scene001.jpg")
    np.testing.assert_allclose(embeddings_of(work)[0], expected, atol=2e-3, rtol=2e-3)
    reads = kind in ("clip", "siglip2")
    unseen = retag("rank", "giraffe", "--work", work, status=0 if reads else 1)
    assert len(unseen.stdout.splitlines()) == 6 * reads


def test_a_masking_model_keeps_its_patches_in_place(tmp_path):
    backbone = load_backbone(str(tiny_model("vit_mae", tmp_path)))
    picture = backbone.decoder()(SAMPLE / "photos/scene001.jpg")
    first, second = backbone.describe([picture, picture], patches=True)
    assert len(first.descriptors) == 4
    np.testing.assert_array_equal(first.descriptors, second.descriptors)


@pytest.mark.parametrize(
    "fault", ["text model", "config.json", "model.safetensors", "other weights"]
)
def test_a_model_that_cannot_serve_is_refused_in_one_line(retag, tmp_path, fault):
    folder = tiny_model("bert" if fault == "text model" else "vit", tmp_path / "model")
    if fault == "other weights":
        shutil.copy(tiny_model("resnet", tmp_path / "other") / "model.safetensors", folder)
    elif fault != "text model":
        (folder / fault).write_text("damaged")
    arguments = *copy_scenes(tmp_path / "source", 1), "--backbone", folder
    said = retag("extract", *arguments, "--work", tmp_path / "work", status=1).stderr
    assert said.splitlines()[-1].startswith(f"Error: cannot use the model {folder}: ")
    assert "network" not in said


def test_torch_and_faiss_never_share_a_process(tmp_path):
    source, _, table = copy_scenes(tmp_path / "source", 6)
    script = (
        "import sys; from retag import api; source, work, table, model = sys.argv[1:];"
        "api.run(source, work, tags=table, backbone=model, method='tagvote', min_uses=1);"
        "print(*{'torch', 'faiss'} & {*sys.modules})"
    )
    arguments = source, tmp_path / "work", table, tiny_model("vit", tmp_path / "model")
    assert subprocess.check_output([sys.executable, "-c", script, *arguments]).split() == [b"torch"]
