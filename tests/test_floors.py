"""Imports point down the floors of the house, never up."""

import ast
from pathlib import Path

import harness

ROOT = Path(__file__).parents[1]
FLOORS = {
    "game": 1,
    "disk": 1,
    "plugins": 2,
    "search": 2,
    "tournament": 3,
    "store": 3,
    "analysis": 4,
    "table": 4,
    "checks": 4,
    **dict.fromkeys(["api", "results", "testing", "gym", "__init__"], 5),
    "cli": 6,
    "__main__": 6,
}


def imports_in(path):
    """Each (module, name) that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                ("." * node.level + (node.module or ""), alias.name) for alias in node.names
            )


def test_imports_point_down():
    upward = []
    for path in (ROOT / "harness").rglob("*.py"):
        floor = FLOORS[path.relative_to(ROOT / "harness").parts[0].removesuffix(".py")]
        for module, name in imports_in(path):
            top, _, rest = module.partition(".")
            part = rest.partition(".")[0] or (name if name in FLOORS else "__init__")
            if top in ("", "strategies", "_harness_strategies") or (
                top == "harness" and FLOORS[part] > floor
            ):
                upward.append(f"{path.relative_to(ROOT)} imports {module}")
    assert upward == []


def test_built_in_strategies_import_only_public_names():
    private = [
        f"{path.name} imports {name} from {module}"
        for path in (ROOT / "strategies").rglob("*.py")
        for module, name in imports_in(path)
        if module.startswith("harness") and (module != "harness" or name not in harness.__all__)
    ]
    assert private == []
