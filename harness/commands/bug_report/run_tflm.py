from typing import Any

from numpy.typing import NDArray
from tflite_micro import __version__, runtime

VERSION = f"tflite-micro {__version__}"


def load(model: bytes) -> tuple[runtime.Interpreter, int]:
    output_count = runtime.schema_fb.Model.GetRootAs(model).Subgraphs(0).OutputsLength()
    return runtime.Interpreter.from_bytes(model, arena_size=2**26 + 64 * len(model)), output_count


def invoke(loaded: tuple[runtime.Interpreter, int], *inputs: NDArray[Any]) -> list[Any]:
    interpreter, output_count = loaded
    for index, array in enumerate(inputs):
        interpreter.set_input(array, index)
    if status := interpreter.invoke():
        raise RuntimeError(f"Invoke returned {status}")
    return [interpreter.get_output(index) for index in range(output_count)]
