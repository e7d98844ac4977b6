"""A model on disk: `model.json`, which describes the folder, beside tensor files. Nothing is pickled."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from redraft.atomic import atomic_folder
from redraft.errors import DataError

FORMAT_VERSION = 1
MANIFEST = "model.json"
_LITTER = ".DS_Store", "Thumbs.db"


@dataclass(frozen=True)
class ModelFolder:
    kind: str
    """Which class opens it."""
    settings: dict[str, Any]
    files: Mapping[str, bytes]

    def write(self, path: Path) -> None:
        check_writable(path)
        header = {
            "format": "redraft",
            "version": FORMAT_VERSION,
            "kind": self.kind,
            "settings": self.settings,
        }
        checksums = {name: zlib.crc32(content) for name, content in self.files.items()}
        checksums[MANIFEST] = _checksum(self.settings)
        with atomic_folder(path) as folder:
            for name, content in self.files.items():
                (folder / name).write_bytes(content)
            (folder / MANIFEST).write_text(json.dumps(header | {"crc32": checksums}, indent=1), "ascii")

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (path / MANIFEST).is_file():
            raise DataError(f"{path}: no model here; name a folder written by `redraft train`")
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["version"] > FORMAT_VERSION:
                raise DataError(
                    f"{path}: the model has format {manifest['version']}, and this redraft reads up to "
                    f"{FORMAT_VERSION}; upgrade redraft"
                )
            if manifest["crc32"].pop(MANIFEST) != _checksum(manifest["settings"]):
                raise damaged(path / MANIFEST)
            files = {name: _verified(path, name, checksum) for name, checksum in manifest["crc32"].items()}
            return cls(manifest["kind"], manifest["settings"], files)
        except DataError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(path / MANIFEST) from error


def damaged(path: Path) -> DataError:
    return DataError(f"{path}: the model is damaged; restore it from a copy, or train into a new folder")


def check_writable(path: Path) -> None:
    """Refuse a place where saving would destroy anything but an earlier model. Call it before long work."""
    parent = next(folder for folder in [*path.resolve().parents, Path("/")] if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise DataError(f"{path}: no folder can be made in {parent}; name another place for the model")
    if not path.exists():
        return
    if path.is_mount():
        raise DataError(f"{path}: a mount point cannot be replaced; name a folder inside it")
    if not path.is_dir():
        raise DataError(f"{path}: this is a file, and a model is a folder; name a new folder")
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        own = set(manifest["crc32"]) if manifest["format"] == "redraft" else set()
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    if others := sorted(entry.name for entry in path.iterdir() if entry.name not in {*own, *_LITTER}):
        raise DataError(
            f"{path}: holds {others[0]}, which is not part of a model; name a new or empty folder"
        )


def _checksum(settings: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(settings).encode())


def _verified(folder: Path, name: str, checksum: int) -> bytes:
    file = folder / Path(name).name
    if not file.is_file() or zlib.crc32(content := file.read_bytes()) != checksum:
        raise damaged(file)
    return content
