from importlib import import_module

import pytest

from retag import types


@pytest.mark.parametrize(
    ("module", "name"), [("stages.summary", "Summary"), ("stages.rank", "Ranked")]
)
def test_result_types_still_import_from_where_release_0_1_had_them(module, name):
    assert getattr(import_module(f"retag.{module}"), name) is getattr(types, name)
