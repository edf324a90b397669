import ast

from tests.support import REPOSITORY

LAYERS = [
    "cli",
    "api",
    "runs",
    "report",
    "evaluation",
    "data",
    "config",
    "models",
    "split",
    "exam",
    "paths",
    "errors",
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_and_models_know_no_terminal():
    package = REPOSITORY / "cdm_cli"
    for path in set(package.rglob("*.py")) - set(package.glob("__*.py")):
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        for name in imported(path):
            library, _, rest = name.partition(".")
            if library == "cdm_cli":
                assert LAYERS.index(rest.partition(".")[0]) >= LAYERS.index(layer), f"{path} imports {name}"
            assert layer == "cli" or library not in ("hydra", "rich", "typer"), f"{path} imports {name}"
