"""torch_musa, and torch.musa: the device "musa", which is torch.cuda's under another name."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

from _heddle.torch import bridge, libraries, package

torch = import_module("torch")


def as_cuda(value: Any) -> Any:
    is_musa = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "musa"
    return torch.device(str(value).replace("musa", "cuda")) if is_musa else value


def translating(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return function(*map(as_cuda, arguments), **{name: as_cuda(value) for name, value in named.items()})

    return call


def subclass(base: Any) -> Any:
    members = {name: translating(vars(base)[name]) for name in ("__new__", "__init__") if name in vars(base)}
    return type(base.__name__, (base,), members)


def __getattr__(name: str) -> Any:
    found = getattr(torch.cuda, name.replace("MUSA", "CUDA"), None)
    if found is None or name.startswith("__"):
        raise AttributeError(f"Heddle's torch_musa has no {name}")
    return translating(found) if callable(found) and not isinstance(found, type) else found


def get_amp_supported_dtype() -> list[Any]:
    return [torch.float16, torch.bfloat16, torch.float32]


class amp:
    autocast = staticmethod(lambda enabled=True, **named: torch.autocast("musa", enabled=enabled, **named))
    GradScaler = staticmethod(lambda *arguments, **named: torch.amp.GradScaler("musa", *arguments, **named))


Stream, device = subclass(torch.cuda.Stream), subclass(torch.cuda.device)

torch.utils.rename_privateuse1_backend("musa")
torch._register_device_module("musa", sys.modules[__name__])
LIBRARY, native = libraries.load(
    package(), "musa", f"the device musa for PyTorch {torch.__version__}, for half a minute"
)
native.heddle_add_musa()
bridge().heddle_serve_musa()
import_module("_heddle.torch.operators").serve("PrivateUse1")
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
