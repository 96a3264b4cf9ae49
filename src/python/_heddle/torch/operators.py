"""Operators that PyTorch's composites choose on a card and that have no CPU kernel, in terms of others."""

import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

torch = import_module("torch")
aten = torch.ops.aten
library = torch.library.Library("aten", "IMPL")


def suits_flash(query: Any, key: Any, value: Any, mask: Any) -> bool:
    return (
        all(x.dim() == 4 and x.numel() > 0 and x.stride(-1) == 1 for x in (query, key, value))
        and query.dtype == key.dtype == value.dtype
        and key.shape == value.shape
        and (query.shape[:2], query.shape[3]) == (key.shape[:2], key.shape[3])
        and (mask is None or (mask.dim() in (2, 4) and mask.dtype == query.dtype and not mask.requires_grad))
    )


def attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        attn_mask = torch.zeros_like(attn_mask, dtype=query.dtype).masked_fill(~attn_mask, -torch.inf)
    if dropout_p == 0 and suits_flash(query, key, value, attn_mask):
        flash = aten._scaled_dot_product_flash_attention_for_cpu
        return flash(query, key, value, 0.0, is_causal, attn_mask=attn_mask, scale=scale)[0]
    plain = aten._scaled_dot_product_attention_math
    return plain(query, key, value, attn_mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa)[0]


def rms_norm(x: Any, shape: list[int], weight: Any, eps: float | None) -> tuple[Any, Any]:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    mean = wide.square().mean(list(range(-len(shape), 0)), keepdim=True)
    factor = (mean + (torch.finfo(wide.dtype).eps if eps is None else eps)).rsqrt()
    return (wide * factor if weight is None else wide * factor * weight).to(x.dtype), factor


def biased(gates: Any, bias: Any) -> Any:
    return gates if bias is None else gates + bias


def lstm_cell(inputs: Any, hidden: Any, cell: Any, input_bias: Any = None, hidden_bias: Any = None) -> Any:
    gates = biased(inputs, input_bias) + biased(hidden, hidden_bias)
    admit, keep, news, show = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * news.tanh()
    return show.sigmoid() * cell.tanh(), cell, gates


def gru_cell(inputs: Any, hidden: Any, state: Any, input_bias: Any = None, hidden_bias: Any = None) -> Any:
    x, h = biased(inputs, input_bias).chunk(3, 1), biased(hidden, hidden_bias).chunk(3, 1)
    news = (x[2] + (x[0] + h[0]).sigmoid() * h[2]).tanh()
    return news + (x[1] + h[1]).sigmoid() * (state - news), news


def dropout(x: Any, p: float, train: bool | None) -> tuple[Any, Any]:
    """The CPU's kernel takes no generator, and would draw on the host's."""
    if train is False:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    noise = torch.empty_like(x).bernoulli_(1 - p)
    mask = noise.bool()
    return noise.mul_(x).mul_(0 if p == 1 else 1 / (1 - p)), mask


def in_type(product: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **factors: Any) -> Any:
        *matrices, dtype = arguments
        return product(*(matrix.float() for matrix in matrices), **factors).to(dtype)

    return call


# Autograd follows these through, and keeps its own formulas for those below.
DIFFERENTIATED: dict[str, Callable[..., Any]] = {
    "scaled_dot_product_attention": attention,
    "_fused_rms_norm": rms_norm,
    "_thnn_fused_lstm_cell": lstm_cell,
    "_thnn_fused_gru_cell": gru_cell,
}
PRODUCTS = {f"{name}.dtype": in_type(getattr(torch, name)) for name in ("mm", "bmm", "addmm", "baddbmm")}


def serve(key: str) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of replacing a kernel
        for name, function in {**DIFFERENTIATED, **PRODUCTS, "native_dropout": dropout}.items():
            library.impl(name, function, key)
        for name, function in DIFFERENTIATED.items():
            library.impl(name, function, f"Autograd{key}")
