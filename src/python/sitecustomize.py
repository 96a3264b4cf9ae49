"""Python imports this as it starts, in every process under `heddle python`."""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import _heddle


def run_hidden_namesake() -> None:
    """The system or the user may have a sitecustomize too, further along the path."""
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if not _heddle.is_glue_folder(entry)])
    if spec and spec.loader:
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


_heddle.install()
run_hidden_namesake()
