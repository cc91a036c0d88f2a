"""Imports point down the map in docs/extending.md, and never up it."""

import ast
from pathlib import Path

import pytest

import neuraldensity

PACKAGE = Path(neuraldensity.__file__).parent
LAYERS = [
    "companion",
    "report",
    "__init__",
    "estimators",
    "plotting",
    "ensemble",
    "batch",
    "streaming",
    "baselines",
    "storage",
    "data",
    "papers",
    "metrics",
    "distributions",
    "sampling",
    "integration",
    "mlp",
    "numerics",
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, name, *_ = f"{prefix}{alias.name}.".split(".")
                if package == PACKAGE.name:
                    yield name if name in LAYERS else "__init__"


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    above = set(LAYERS[: LAYERS.index(layer)])
    assert paths
    assert {path: found for path in paths if (found := above & {*imported_layers(path)})} == {}


def test_every_module_has_a_layer():
    modules = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in modules} == set(LAYERS)
