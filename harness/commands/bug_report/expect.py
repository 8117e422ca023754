import sys
from typing import Any

import numpy as np


def expect(output: Any, shape: list[int], low: Any = None, high: Any = None) -> None:
    if list(output.shape) != shape:
        sys.exit(f"FAILED: the shape is {list(output.shape)}, not {shape}")
    if low is None:
        return
    values = output.ravel().view(output.real.dtype)
    for index, (value, least, most) in enumerate(zip(values.tolist(), low, high, strict=True)):
        if not (np.isnan(value) if np.isnan(least) else least <= value <= most):
            sys.exit(f"FAILED: value {index} is {value}, not in {least}..{most}")
