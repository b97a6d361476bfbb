"""The shape of the package: which way imports point, and who may tell targets apart."""

import ast
from graphlib import TopologicalSorter

import wadpipe
from support.cli import ROOT
from wadpipe.engine.targets import TARGETS

LAYERS = [
    *("cli", "serve", "pipeline", "inspection", "checks", "layout", "transforms", "linking"),
    *("sources", "recipe", "loaded", "convert", "maps", "model", "formats", "engine", "version"),
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in (ROOT / "wadpipe").glob("*/**/*.py")
}


def imports(tree):
    """Those inside functions and under TYPE_CHECKING too."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found.update(each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            whole = (f"{node.module}.{each.name}" for each in node.names)
            found.update(name if name in MODULES else node.module for name in whole)
    return {name for name in found if name.startswith("wadpipe.")}


def test_imports_point_down():
    def rank(module):
        return LAYERS.index(module.split(".")[1])

    pairs = [(name, each) for name, tree in MODULES.items() for each in imports(tree)]
    assert [(name, each) for name, each in pairs if rank(each) < rank(name)] == []


def test_there_is_no_import_cycle():
    order = TopologicalSorter({name: imports(tree) for name, tree in MODULES.items()})
    assert set(order.static_order()) >= set(MODULES)


def test_no_package_shadows_a_function_of_the_api():
    packages = {name.split(".")[1] for name in MODULES}
    assert packages.isdisjoint(wadpipe.__all__)


def test_only_the_engine_package_compares_targets():
    def is_target(node):
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return any(map(is_target, node.elts))
        text = ast.unparse(node)
        return text in map(repr, TARGETS.values()) or text.endswith("target.name")

    found = [
        f"{name}:{node.lineno}"
        for name, tree in MODULES.items()
        if not name.startswith("wadpipe.engine") and "wadpipe.engine.targets" in imports(tree)
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare) and any(map(is_target, [node.left, *node.comparators]))
    ]
    assert found == []
