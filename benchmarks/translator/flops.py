"""The arithmetic in a run's matrix products, and how fast this machine can do such arithmetic."""

import re
import time
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

aten = torch.ops.aten
# FlopCounterMode has formulas only for the forms that return a new tensor.
_IN_PLACE = {aten.addmm_: aten.addmm, aten.baddbmm_: aten.baddbmm}
_PRODUCT = re.compile(r"mm_?$|mv_?$|dot$|matmul|linear|rnn|gru|lstm|attention|convolution")
_SIZES = (512, 1024, 2048)


class ProductCounter(TorchDispatchMode):
    """Counts by torch.utils.flop_counter's formulas, and refuses a product that has none."""

    def __init__(self) -> None:
        super().__init__()
        self.flops = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        operation = _IN_PLACE.get(func.overloadpacket, func.overloadpacket)
        if operation in flop_registry:
            self.flops += flop_registry[operation](*args, out_val=result)
        elif _PRODUCT.search(operation.__name__):
            raise NotImplementedError(f"The arithmetic in {func} would not be counted.")
        return result


def product_rate(dtype: torch.dtype, seconds: float) -> float:
    """FLOPs a second in the fastest of many square products."""
    best = 0.0
    for size in _SIZES:
        left, right, product = torch.randn(3, size, size).to(dtype)
        deadline, now = time.perf_counter() + seconds / len(_SIZES), 0.0
        while now < deadline:
            began = time.perf_counter()
            torch.mm(left, right, out=product)
            now = time.perf_counter()
            best = max(best, 2 * size**3 / (now - began))
    return best
