"""A package imports only from the floors below it, and only the window imports tkinter."""

import ast

from support.machine import ROOT

FLOORS = {
    "system": 0,
    "agents": 1,
    "documents": 1,
    "workspace": 2,
    "selection": 3,
    "generation": 3,
    "ui": 4,
    "cli": 5,
}


def imports():
    for package in FLOORS:
        for file in (ROOT / "basehalf_tk" / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    yield from ((package, file, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    assert node.level == 0, f"{file} has a relative import"
                    yield from ((package, file, f"{node.module}.{alias.name}") for alias in node.names)


def test_every_package_has_a_floor():
    assert {file.parent.name for file in (ROOT / "basehalf_tk").glob("*/__init__.py")} == set(FLOORS)


def test_packages_import_only_from_lower_floors():
    wrong = []
    for package, file, name in imports():
        top, _, rest = name.partition(".")
        other = rest.partition(".")[0]
        if top == "basehalf_tk" and other != package and FLOORS.get(other, -1) >= FLOORS[package]:
            wrong.append(f"{file}: {name}")
    assert wrong == []


def test_only_the_window_imports_tkinter():
    assert [file for package, file, name in imports() if "tkinter" in name and package != "ui"] == []
