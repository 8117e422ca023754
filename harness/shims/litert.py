"""LiteRT as an exec: target. The argument names an OpResolverType."""

import sys
from collections.abc import Sequence

from ai_edge_litert.interpreter import Interpreter, OpResolverType
from frames import Array, as_array, serve

RESOLVER = OpResolverType[sys.argv[1]]


def run(model: bytes, inputs: Sequence[bytes]) -> list[Array]:
    interpreter = Interpreter(
        model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
    )
    interpreter.allocate_tensors()
    for details, data in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], as_array(data, details))
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


serve(run)
