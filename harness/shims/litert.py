"""LiteRT as an exec: target. The argument names an OpResolverType."""

import sys
from collections.abc import Sequence
from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType
from frames import Array, Feed, FellBack, as_array, serve

RESOLVER = OpResolverType[sys.argv[1]]
HAS_DELEGATE = RESOLVER == OpResolverType.BUILTIN


def is_delegated(interpreter: Interpreter) -> bool:
    """A delegate that takes any node adds one of its own, after those of the file."""
    nodes = interpreter._interpreter
    return bool(nodes.NodeName(nodes.NumNodes() - 1) == "DELEGATE")


def layout_of(interpreter: Interpreter, index: int) -> dict[str, Any]:
    """The public details of a tensor take longer to gather than most cases take to run."""
    tensors = interpreter._interpreter
    return {"dtype": tensors.TensorType(index, 0), "shape": tensors.TensorSize(index, 0).tolist()}


def read_output(interpreter: Interpreter, index: int) -> Array:
    """The binding refuses to return an empty tensor that was computed in Prepare."""
    layout = layout_of(interpreter, index)
    if 0 in layout["shape"]:
        return as_array(b"", layout)
    output: Array = interpreter.get_tensor(index)
    return output


class Runtime:
    interpreter: Interpreter

    def run(self, model: bytes, inputs: Sequence[bytes]) -> list[Array]:
        try:
            self.interpreter = Interpreter(
                model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
            )
        except ValueError as error:  # How it refuses a file; later it raises RuntimeError.
            raise RuntimeError(error) from error
        self.interpreter.allocate_tensors()
        return self.invoke(inputs)

    def again(self, feeds: Sequence[Feed]) -> list[Array]:
        is_resized = False
        for details, (shape, _) in zip(self.interpreter.get_input_details(), feeds, strict=True):
            if tuple(details["shape"]) != shape:
                self.interpreter.resize_tensor_input(details["index"], list(shape))
                is_resized = True
        if is_resized:
            self.interpreter.allocate_tensors()
        return self.invoke([data for _, data in feeds])

    def invoke(self, inputs: Sequence[bytes]) -> list[Array]:
        interpreter = self.interpreter
        input_indices = interpreter._interpreter.InputIndices().tolist()
        for index, data in zip(input_indices, inputs, strict=True):
            interpreter.set_tensor(index, as_array(data, layout_of(interpreter, index)))
        output_indices = interpreter._interpreter.OutputIndices().tolist()
        interpreter.invoke()
        outputs = [read_output(interpreter, one) for one in output_indices]
        return FellBack(outputs) if HAS_DELEGATE and not is_delegated(interpreter) else outputs


wheel = Runtime()
serve(wheel.run, wheel.again, forks=True)
