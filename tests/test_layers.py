"""Imports run one way."""

import ast

import pytest

from tests.support import ROOT

SOURCE = ROOT / "src" / "lanewise"
LAYERS = """built_ins writing lang compiler targets runtimes arrays shortcuts dispatch gradients catalog names
    accuracy fitting export cli"""
RANKS = {layer: rank for rank, layer in enumerate([*LAYERS.split(), "__init__", "__main__"])}


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                package, *rest = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if package == "lanewise":
                    yield rest[0] if rest and rest[0] in RANKS else "__init__"


@pytest.mark.parametrize("layer", LAYERS.split())
def test_a_layer_imports_only_from_those_above_it(layer):
    paths = [path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0].removesuffix(".py") == layer]
    assert paths
    assert {
        (path.name, other) for path in paths for other in imported_layers(path) if RANKS[other] > RANKS[layer]
    } == set()


def test_every_layer_has_a_rank():
    assert {path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")} == RANKS.keys()
