"""TFLite Micro as an exec: target."""

import math
from collections.abc import Sequence

from frames import Array, as_array, serve
from tflite_micro import runtime

# An arena that is too small can crash the runtime. Pages that are not touched cost nothing.
SPARE_ARENA_BYTES = 1 << 20
ARENA_BYTES_PER_VALUE = 16


def run(model: bytes, inputs: Sequence[bytes]) -> list[Array]:
    graph = runtime.schema_fb.Model.GetRootAs(model).Subgraphs(0)
    tensors = map(graph.Tensors, range(graph.TensorsLength()))
    values = sum(math.prod(map(tensor.Shape, range(tensor.ShapeLength()))) for tensor in tensors)
    # The runtime logs why it refuses. An empty reason tells litecheck to take it from there.
    try:
        interpreter = runtime.Interpreter.from_bytes(
            model, arena_size=SPARE_ARENA_BYTES + ARENA_BYTES_PER_VALUE * values
        )
        for index, data in enumerate(inputs):
            interpreter.set_input(as_array(data, interpreter.get_input_details(index)), index)
        status = interpreter.invoke()
    except RuntimeError as error:
        raise RuntimeError from error
    if status:
        raise RuntimeError
    return [interpreter.get_output(index) for index in range(graph.OutputsLength())]


serve(run)
