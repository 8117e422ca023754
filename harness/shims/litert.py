"""LiteRT as an exec: target. The argument names an OpResolverType."""

import sys
from collections.abc import Sequence
from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType
from frames import Array, FellBack, as_array, serve

RESOLVER = OpResolverType[sys.argv[1]]
HAS_DELEGATE = RESOLVER == OpResolverType.BUILTIN


def is_delegated(interpreter: Interpreter) -> bool:
    """A delegate that takes any node adds one of its own, after those of the file."""
    nodes = interpreter._interpreter
    return bool(nodes.NodeName(nodes.NumNodes() - 1) == "DELEGATE")


def read_output(interpreter: Interpreter, details: dict[str, Any]) -> Array:
    """The binding refuses to return an empty tensor that was computed in Prepare."""
    if 0 in details["shape"]:
        return as_array(b"", details)
    output: Array = interpreter.get_tensor(details["index"])
    return output


def run(model: bytes, inputs: Sequence[bytes]) -> list[Array]:
    try:
        interpreter = Interpreter(
            model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
        )
    except ValueError as error:  # How it refuses a file; later it raises RuntimeError.
        raise RuntimeError(error) from error
    interpreter.allocate_tensors()
    for details, data in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], as_array(data, details))
    interpreter.invoke()
    outputs = [read_output(interpreter, one) for one in interpreter.get_output_details()]
    return FellBack(outputs) if HAS_DELEGATE and not is_delegated(interpreter) else outputs


serve(run)
