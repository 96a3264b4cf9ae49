"""Each entry of PyTorch's operator database on "cuda", against the same on the CPU, with its gradients.

heddle python suite.py RESULTS operator_database.py
"""

import itertools
import os

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

SAMPLES = 12
TOLERANCES = {1: 0, 2: 2e-2}  # by the bytes of an element
DTYPE = getattr(torch, os.environ.get("DTYPE", "float32"))
UNINITIALISED = "empty", "new_empty", "resize"


def on_host(value):
    if isinstance(value, torch.Tensor):
        return copy_of(value).requires_grad_(value.requires_grad)
    is_device = isinstance(value, str | torch.device) and str(value).startswith("cuda")
    return "cpu" if is_device else value


def copy_of(tensor):
    """A view keeps its place in its storage, which some operators look beyond."""
    if tensor.layout != torch.strided or not tensor.is_cuda:
        return tensor.detach().cpu()
    layout = tensor.storage_offset(), tensor.shape, tensor.stride()
    view = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage().cpu(), *layout)
    return view.conj() if tensor.is_conj() else view


def outcome(op, arguments):
    results = tree_leaves(op(arguments[0], *arguments[1], **arguments[2]))
    tensors = [
        x for x in results if isinstance(x, torch.Tensor) and x.requires_grad and x.layout == torch.strided
    ]
    inputs = [x for x in tree_leaves(arguments) if isinstance(x, torch.Tensor) and x.requires_grad]
    if tensors and inputs:
        results += torch.autograd.grad(sum(x.abs().sum() for x in tensors), inputs, allow_unused=True)
    return results


def drew_numbers(op, arguments):
    """The database seeds before each random operator, so this watches the dispatcher."""
    seen = []

    class Watch(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), named=None):
            seen.append(
                torch.Tag.nondeterministic_seeded in function.tags and "attention" not in str(function)
            )
            return function(*arguments, **(named or {}))

    with Watch():
        op(arguments[0], *arguments[1], **arguments[2])
    return any(seen)


@pytest.mark.parametrize("op", op_db, ids=lambda op: op.full_name)
def test_agrees(op):
    dtypes = op.supported_dtypes("cuda") & op.supported_dtypes("cpu") or op.supported_dtypes("cuda")
    if not dtypes:
        pytest.skip("a card does not have it either")
    dtype = DTYPE if DTYPE in dtypes else min(dtypes, key=str)
    differentiates = op.supports_autograd and dtype in op.supported_backward_dtypes("cuda")
    torch.manual_seed(0)
    for sample in itertools.islice(op.sample_inputs("cuda", dtype, requires_grad=differentiates), SAMPLES):
        arguments = sample.input, sample.args, sample.kwargs
        copies = tree_map(on_host, arguments)
        ours, theirs = outcome(op, arguments), outcome(op, copies)
        if op.name.startswith(UNINITIALISED) or drew_numbers(op, copies):
            ours, theirs = (
                [(x.shape, x.dtype.itemsize) for x in side if x is not None] for side in (ours, theirs)
            )
        tolerance = TOLERANCES.get(dtype.itemsize, 1e-4)
        torch.testing.assert_close(
            ours, theirs, check_device=False, equal_nan=True, rtol=tolerance, atol=tolerance
        )
