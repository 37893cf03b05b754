"""Builds the wheel. The packages have generic names, so they move into `retinaid/`, and imports follow."""

import ast
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARENT = "retinaid"
PACKAGES = ("cli", "engine", "enrollment_db", "gui")
ENTRANCES = {"engine/library/front.py": "__init__.py", "main.py": "__main__.py"}


class MoveIntoParent(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        files = {name: (root / source).read_bytes() for source, name in ENTRANCES.items()} | {"py.typed": b""}
        if version != "editable":  # An editable install puts the repository itself on the path.
            for source in (file for package in PACKAGES for file in (root / package).rglob("*.py*")):
                name = source.relative_to(root).as_posix()
                if (
                    source.suffix in (".py", ".pyi")
                    and name not in ENTRANCES
                    and not source.samefile(__file__)
                ):
                    files[name] = source.read_bytes()
            files = {name: with_moved_imports(code) for name, code in files.items()}
        self._staging = tempfile.TemporaryDirectory()
        for number, (name, code) in enumerate(files.items()):
            staged = Path(self._staging.name, str(number))
            staged.write_bytes(code)
            build_data["force_include"][str(staged)] = name  # `sources` puts it in the parent.

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staging.cleanup()


def with_moved_imports(code: bytes) -> bytes:
    """Every line keeps its number, so that a traceback fits the repository."""
    lines = code.splitlines(keepends=True)
    for node, old, new in sorted(_edits(ast.parse(code)), key=lambda edit: -edit[0].col_offset):
        line, start = lines[node.lineno - 1], node.col_offset
        lines[node.lineno - 1] = line[:start] + line[start:].replace(old.encode(), new.encode(), 1)
    return b"".join(lines)


def _edits(tree: ast.AST) -> Iterator[tuple[ast.stmt | ast.expr, str, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(module), level=0) if _moves(module):
                yield node, module, f"{PARENT}.{module}"
            case ast.Import(names=[ast.alias(name=name)]) if name in PACKAGES:
                yield node, "import", f"from {PARENT} import"
            case ast.Import(names=names) if any(_moves(each.name) for each in names):
                raise SyntaxError(f"A wheel cannot hold `{ast.unparse(node)}`. Write `from ... import ...`.")
            case ast.Call(args=[text, *_]) if ast.unparse(node.func).endswith("import_module"):
                match text:
                    case ast.Constant(str(start)) | ast.JoinedStr([ast.Constant(str(start)), *_]) if _moves(
                        start
                    ):
                        yield text, start, f"{PARENT}.{start}"


def _moves(module: str) -> bool:
    return module.partition(".")[0] in PACKAGES
