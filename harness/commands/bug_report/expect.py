import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def expect(output: NDArray[Any], shape: list[int], **limits: list[float]) -> None:
    if list(output.shape) != shape:
        sys.exit(f"FAILED: the shape is {list(output.shape)}, not {shape}")
    if not limits:
        return
    values = output.ravel().view(output.real.dtype).tolist()
    for index, value in enumerate(values):
        least, most = limits["low"][index], limits["high"][index]
        if not (np.isnan(value) if np.isnan(least) else least <= value <= most):
            sys.exit(f"FAILED: value {index} is {value}, not in {least}..{most}")
