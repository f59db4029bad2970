"""Keeps the result types importable from the modules in which release 0.1 defined them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

OLD_HOMES = (
    "retag.stages.summary",
    "retag.stages.rank",
    "retag.stages.runner",
    "retag.files.outputs.sidecars",
)


class _OldHomes:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not any(f"{home}.".startswith(f"{name}.") for home in OLD_HOMES):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        public = vars(import_module("retag.types"))
        vars(module).update({name: public[name] for name in public if name[0].isupper()})


def install() -> None:
    sys.meta_path.append(_OldHomes())
