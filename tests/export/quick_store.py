"""Stand-ins for HDF5 and for SQLite's flushing, which would take most of a sequence's time."""

import pickle
import sqlite3
from pathlib import Path

import h5py
import numpy as np


class Dataset(np.ndarray):
    def asstr(self):
        return np.asarray(self)

    def __getitem__(self, index):
        return np.asarray(self)[index]


class Attributes(dict):
    def __setitem__(self, name, value):
        super().__setitem__(name, np.array(value) if isinstance(value, tuple) else value)


class Group:
    def __init__(self):
        self.members, self.attrs = {}, Attributes()

    def __getitem__(self, name):
        return self if name == "/" else self.members[name]

    def __setitem__(self, name, data):
        self.members[name] = np.array(data).view(Dataset)

    def __contains__(self, name):
        return name in self.members

    def __iter__(self):
        return iter(self.members)

    def get(self, name, default=None):
        return self.members.get(name, default)

    def keys(self):
        return self.members.keys()

    def items(self):
        return self.members.items()

    def update(self, arrays=(), **more):
        for name, data in dict(arrays, **more).items():
            self[name] = data

    def create_group(self, name):
        return self.members.setdefault(name, Group())

    def create_dataset(self, name, shape=None, dtype=None, data=None, **_):
        self[name] = np.zeros(shape, dtype) if data is None else data
        return self[name]


class File(Group):
    """A pickle with the part of h5py's interface that a small run uses."""

    def __init__(self, file, mode="r", **_):
        super().__init__()
        self._out = file if mode == "w" else None
        if not self._out:
            self.members, self.attrs = pickle.loads(Path(file).read_bytes())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if self._out:
            self._out.write(pickle.dumps((self.members, self.attrs)))


def use_quick_store(monkeypatch):
    def connect(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA synchronous = OFF")
        return database

    monkeypatch.setattr(h5py, "File", File)
    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr("os.fsync", lambda file: None)
