"""Triton, through its own back end for NVIDIA's cards: Heddle's ptxas takes the PTX."""

import os

from . import HOME, STAND_INS, releases


def prepare() -> None:
    releases.require("triton", "3.6", "3.10")
    # A user's own settings would name NVIDIA's tools.
    os.environ["TRITON_PTXAS_PATH"] = os.environ["TRITON_PTXAS_BLACKWELL_PATH"] = f"{HOME}/cuda/bin/ptxas"
    os.environ["TRITON_LIBCUDA_PATH"] = STAND_INS
