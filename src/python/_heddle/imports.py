"""Hooks on the import of a module."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False  # typing is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any, SupportsIndex

preparations: dict[str, str] = {}
amendments: dict[str, list[Callable[[ModuleType], None]]] = {}
replacements: dict[str, Callable[[], ModuleSpec | None]] = {}


def before(name: str, glue: str) -> None:
    """Has prepare() of the module `glue` called before the module `name` is loaded."""
    preparations[name] = glue


def after(name: str, amend: Callable[[ModuleType], None]) -> None:
    """Has `amend` called with the module once that has run, before its importer goes on."""
    amendments.setdefault(name, []).append(amend)


def instead(name: str, find: Callable[[], ModuleSpec | None]) -> None:
    """Has the module loaded from the spec that `find` gives."""
    replacements[name] = find


def is_imported() -> bool:
    """For a `find`: whether the module is wanted, and not just asked after."""
    return sys._getframe(4).f_code.co_name == "_find_and_load_unlocked"


class Loader:
    """Runs the hooks around a module's own loader. Merely asking whether a module exists runs none."""

    def __init__(self, own: Any) -> None:
        self.own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self.own, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        if spec.name in preparations:
            import_module(preparations[spec.name]).prepare()
            del preparations[spec.name]  # only now, so that a refusal holds for the next attempt too
        return self.own.create_module(spec)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self.own
        self.own.exec_module(module)
        for amend in amendments.get(name, []):
            amend(sys.modules[name])


class Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in preparations and name not in amendments and name not in replacements:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec: Any = replacements[name]() if name in replacements else next(filter(None, specs), None)
        if (
            spec and spec.loader and not isinstance(spec.loader, Loader)
        ):  # another finder may ask this one again
            spec.loader = Loader(spec.loader)
        return spec  # type: ignore[no-any-return]


class Finders(list):  # type: ignore[type-arg]
    """Keeps ours first, or a later finder, such as pytest's, could load a package past the hooks."""

    def insert(self, index: SupportsIndex, finder: object) -> None:
        super().insert(index.__index__() or 1, finder)


sys.meta_path = Finders([Finder(), *sys.meta_path])
