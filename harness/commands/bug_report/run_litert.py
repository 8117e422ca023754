from typing import Any

import numpy as np
from ai_edge_litert import __version__
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

VERSION = f"ai-edge-litert {__version__}"


def load(model: bytes, resolver: OpResolverType) -> Interpreter:
    interpreter = Interpreter(
        model_content=model, num_threads=1, experimental_op_resolver_type=resolver
    )
    interpreter.allocate_tensors()
    return interpreter


def invoke(interpreter: Interpreter, *inputs: NDArray[Any]) -> list[Any]:
    feeds = list(zip(interpreter.get_input_details(), inputs, strict=True))
    resized = [(one, array) for one, array in feeds if tuple(one["shape"]) != array.shape]
    for one, array in resized:
        interpreter.resize_tensor_input(one["index"], list(array.shape))
    if resized:
        interpreter.allocate_tensors()
    for one, array in feeds:
        interpreter.set_tensor(one["index"], array)
    interpreter.invoke()
    return [
        interpreter.get_tensor(one["index"]) if all(one["shape"]) else np.empty(one["shape"])
        for one in interpreter.get_output_details()
    ]
