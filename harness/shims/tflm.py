"""TFLite Micro as an exec: target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from frames import Array, Feed, as_array, serve
from tflite_micro import runtime

# An arena that is too small can crash the runtime. Pages that are not touched cost nothing.
SPARE_ARENA_BYTES = 1 << 20
ARENA_BYTES_PER_VALUE = 16


@dataclass
class Needs:
    values: int = 0
    variables: int = 0
    outputs: int = 0


def needs_of(model: bytes) -> Needs:
    root = runtime.schema_fb.Model.GetRootAs(model)
    graphs = [root.Subgraphs(index) for index in range(root.SubgraphsLength())]
    needs = Needs(outputs=graphs[0].OutputsLength())
    for graph in graphs:
        for tensor in map(graph.Tensors, range(graph.TensorsLength())):
            shape = tensor.ShapeAsNumpy()  # 0 if there is none.
            needs.values += 1 if isinstance(shape, int) else math.prod(shape.tolist())
            needs.variables += tensor.Type() == runtime.schema_fb.TensorType.RESOURCE
    return needs


class Runtime:
    """It logs why it refuses. An empty reason tells litecheck to take it from there."""

    interpreter: runtime.Interpreter
    output_count: int

    def run(self, model: bytes, inputs: Sequence[bytes]) -> list[Array]:
        needs = needs_of(model)
        self.output_count = needs.outputs
        # The wheel's own count unpacks the whole model in Python. Each variable has a handle.
        runtime.count_resource_variables = lambda _: needs.variables
        try:
            self.interpreter = runtime.Interpreter.from_bytes(
                model, arena_size=SPARE_ARENA_BYTES + ARENA_BYTES_PER_VALUE * needs.values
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
serve(wheel.run, wheel.again, forks=True)
