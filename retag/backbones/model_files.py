"""A pretrained model's files: in a folder that the user names, or fetched from the hub once."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.system.cache import cached_file
from retag.system.digests import file_digest

log = logging.getLogger(__name__)

SIGLIP2 = "google/siglip2-base-patch16-224"
PINNED = {SIGLIP2: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"}
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
PREPROCESSING = "preprocessor_config.json"
_PINNED_FILES = (CONFIG, PREPROCESSING, TOKENIZER, "tokenizer_config.json", WEIGHTS)
_SMALL_FILES = ("*.json", "*.txt", "*.model")
_WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")  # the first kind that a model has


class ModelUnavailable(RetagError):
    """The model is not on this machine, and cannot be fetched now."""


@dataclass(frozen=True)
class ModelFiles:
    name: str

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_absolute()

    def at_hand(self) -> bool:
        """Return whether the files can be had with no network."""
        return Path(self.name, CONFIG).is_file() if self.is_local else bool(self._fetched())

    @cached_property
    def folder(self) -> Path:
        return self.fetch()

    def fetch(self, retry: bool = True) -> Path:
        """Return the folder of the files, which are downloaded if they are not at hand.

        With `retry`, a hub that is busy or out of reach is asked again for about half a minute.
        """
        if not self.is_local:
            return self._fetched() or self._download(retry)
        if not self.at_hand():
            fault = f"has no {CONFIG}" if Path(self.name).is_dir() else "is not a folder"
            raise ModelUnavailable(f"{self.name} {fault}; --backbone needs a model's own folder")
        return Path(self.name)

    @cached_property
    def identity(self) -> str:
        """The same for the same weights and configuration, wherever they are kept."""
        if not self.is_local:
            return PINNED.get(self.name) or self.folder.name
        paths = [self.folder / name for name in _wanted([p.name for p in self.folder.iterdir()])]
        return fingerprint_of(*((path.name, _content_digest(path)) for path in paths))

    def fingerprint(self, *recipe: object) -> str:
        return fingerprint_of(self.identity, *recipe)

    def settings(self, name: str) -> dict[str, Any]:
        """Return one of the model's JSON files."""
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except FileNotFoundError:
            raise self.refusal(f"it has no {name}") from None
        except (ValueError, TypeError):
            raise self.refusal(f"its {name} is damaged") from None

    def refusal(self, cause: object) -> RetagError:
        return RetagError(f"cannot use the model {self.name}: {first_sentence(cause)}")

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Turn any failure within into a refusal of this model, since each of hundreds of
        architectures fails in its own way.
        """
        try:
            yield
        except (RetagError, MemoryError):
            raise
        except Exception as error:
            raise self.refusal(error) from None

    def _fetched(self) -> Path | None:
        """Return the model's folder in the cache, or None if it is not all there.

        The hub is not asked for a newer revision: that would outdate every photo's features.
        """
        from huggingface_hub import constants

        if revision := PINNED.get(self.name):  # by the documented layout, with no HTTP library
            model = f"models--{self.name.replace('/', '--')}"
            folder = Path(constants.HF_HUB_CACHE, model, "snapshots", revision)
            return folder if all((folder / name).exists() for name in _PINNED_FILES) else None
        from huggingface_hub import try_to_load_from_cache

        try:
            config = try_to_load_from_cache(self.name, CONFIG)
        except ValueError:
            return None
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
        weights = [path.name for pattern in _WEIGHT_FILES for path in folder.glob(pattern)]
        # Weights may come in parts, which are named as in model-00001-of-00003.
        is_whole = any(re.fullmatch(r"[a-z_]+(-(\d+)-of-\2)?\.\w+", name) for name in weights)
        return folder if is_whole and (folder / PREPROCESSING).exists() else None

    def _download(self, retry: bool) -> Path:
        import huggingface_hub as hub

        hub.constants.HF_HUB_DISABLE_TELEMETRY = True
        hub.logging.set_verbosity_error()
        revision = PINNED.get(self.name)
        try:
            names = _PINNED_FILES if revision else _wanted(hub.list_repo_files(self.name))
            if not {CONFIG, PREPROCESSING} <= set(names):
                raise self.refusal("it is not a model of pictures in transformers' format")
            urls = (hub.hf_hub_url(self.name, name, revision=revision) for name in names)
            size = sum(
                hub.get_hf_file_metadata(url, retry_on_errors=retry).size or 0 for url in urls
            )
            place = hub.constants.HF_HUB_CACHE
            log.info("Downloading %s, once: %s MB into %s", self.name, f"{size / 1e6:,.0f}", place)
            paths = [hub.hf_hub_download(self.name, name, revision=revision) for name in names]
        except RetagError:
            raise
        except hub.errors.HFValidationError:
            raise ModelUnavailable(f"{self.name} is no folder, and no model's name") from None
        except hub.errors.RepositoryNotFoundError:
            raise ModelUnavailable(f"{self.name} is no folder, and not open on the hub") from None
        except Exception as error:  # the hub's releases differ in their HTTP library and its errors
            raise ModelUnavailable(
                f"cannot fetch the model {self.name} ({first_sentence(error)}). Its first use "
                "needs the network, or a folder that holds it"
            ) from None
        return Path(paths[0]).parent


def fingerprint_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def first_sentence(cause: object) -> str:
    text = str(cause).strip().split("\n")[0].split(". ")[0].rstrip(".")
    return text or type(cause).__name__


def _wanted(names: list[str]) -> list[str]:
    """Return those of a model's files that are read.

    The weights come last, and so mark a whole fetch.
    """
    names = sorted(name for name in names if "/" not in name and not name.startswith("."))
    small = [name for name in names if any(fnmatch(name, kind) for kind in _SMALL_FILES)]
    weights = ([name for name in names if fnmatch(name, kind)] for kind in _WEIGHT_FILES)
    return small + next(filter(None, weights), [])


def _content_digest(path: Path) -> str:
    status = path.stat()
    return _digest_of_version(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _digest_of_version(path: Path, *stamp: int) -> str:
    """Return the digest of a file's present content.

    Weights are large, so each version of a file is read only once.
    """
    name = f"digests/{fingerprint_of(str(path), stamp)}"
    return cached_file(name, lambda note: note.write_text(file_digest(path))).read_text()
