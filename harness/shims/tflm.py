"""TFLite Micro as an exec: target."""

import math
from collections.abc import Sequence

from frames import Array, Feed, as_array, serve
from tflite_micro import runtime

# An arena that is too small can crash the runtime. Pages that are not touched cost nothing.
SPARE_ARENA_BYTES = 1 << 20
ARENA_BYTES_PER_VALUE = 16


def value_count(model: bytes) -> int:
    root = runtime.schema_fb.Model.GetRootAs(model)
    graphs = map(root.Subgraphs, range(root.SubgraphsLength()))
    tensors = (graph.Tensors(index) for graph in graphs for index in range(graph.TensorsLength()))
    return sum(math.prod(map(tensor.Shape, range(tensor.ShapeLength()))) for tensor in tensors)


class Runtime:
    """It logs why it refuses. An empty reason tells litecheck to take it from there."""

    interpreter: runtime.Interpreter
    output_count: int

    def run(self, model: bytes, inputs: Sequence[bytes]) -> list[Array]:
        root = runtime.schema_fb.Model.GetRootAs(model)
        values = value_count(model)
        self.output_count = root.Subgraphs(0).OutputsLength()
        try:
            self.interpreter = runtime.Interpreter.from_bytes(
                model, arena_size=SPARE_ARENA_BYTES + ARENA_BYTES_PER_VALUE * values
            )
        except RuntimeError as error:
            raise RuntimeError from error
        return self.invoke(inputs)

    def again(self, feeds: Sequence[Feed]) -> list[Array]:
        for index, (shape, _) in enumerate(feeds):
            if tuple(self.interpreter.get_input_details(index)["shape"]) != shape:
                raise RuntimeError("inputs cannot be resized")
        return self.invoke([data for _, data in feeds])

    def invoke(self, inputs: Sequence[bytes]) -> list[Array]:
        interpreter = self.interpreter
        try:
            for index, data in enumerate(inputs):
                interpreter.set_input(as_array(data, interpreter.get_input_details(index)), index)
            status = interpreter.invoke()
        except RuntimeError as error:
            raise RuntimeError from error
        if status:
            raise RuntimeError
        return [interpreter.get_output(index) for index in range(self.output_count)]


wheel = Runtime()
serve(wheel.run, wheel.again)
