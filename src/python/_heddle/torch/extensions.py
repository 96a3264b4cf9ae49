"""torch.utils.cpp_extension, with PyTorch's headers precompiled: see src/frontend/extensions.h."""

import os
from functools import wraps
from pathlib import Path
from typing import Any

HEADERS = str(Path(__file__).with_name("include"))


def adapt(module: Any) -> None:
    include_paths, write_ninja_file = module.include_paths, module._write_ninja_file

    @wraps(include_paths)
    def with_our_headers(*arguments: Any, **named: Any) -> list[str]:
        return [HEADERS, *include_paths(*arguments, **named)]

    @wraps(write_ninja_file)
    def with_our_compiler(*arguments: Any, **named: Any) -> None:
        from unittest import mock  # which is slow to import

        with mock.patch.object(module, "get_cxx_compiler", lambda: os.environ.get("CXX", "heddle-c++")):
            write_ninja_file(*arguments, **named)

    module.include_paths, module._write_ninja_file = with_our_headers, with_our_compiler
    module.COMMON_NVCC_FLAGS.append("--heddle-extension")
