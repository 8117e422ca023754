"""An exec: target whose one output is the processor time of a LiteRT invoke, in seconds."""

import sys
import time
from collections.abc import Sequence

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from frames import Array, as_array, serve

RESOLVER = OpResolverType[sys.argv[1]]
MIN_SECONDS = 0.02


def run(model: bytes, inputs: Sequence[bytes]) -> list[Array]:
    interpreter = Interpreter(
        model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
    )
    interpreter.allocate_tensors()
    for details, data in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], as_array(data, details))
    # The public `invoke` first counts references in Python, which is no part of a kernel.
    invoke = interpreter._interpreter.Invoke
    invoke()
    count = 1
    while True:
        start = time.process_time()
        for _ in range(count):
            invoke()
        seconds = time.process_time() - start
        if seconds >= MIN_SECONDS:
            return [np.array([seconds / count])]
        count *= 4


serve(run)
