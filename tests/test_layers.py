"""Imports point one way."""

import ast

import pytest

from gnnlab.sandbox.paths import ENGINE

# Each may import only itself and what stands before it.
LAYERS = "kit worker errors records sandbox intake lms authoring grading pages".split()
LAYERS += ["peers", "workflows", "review", "cli"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below(layer):
    imported = {
        node.module.split(".")[1]
        for path in [*ENGINE.glob(f"{layer}/*.py"), *ENGINE.glob(f"{layer}.py")]
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gnnlab.")
    }
    assert imported <= set(LAYERS[: LAYERS.index(layer) + 1])
