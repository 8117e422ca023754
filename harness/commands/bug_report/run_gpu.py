import os
from typing import Any

import numpy as np
from ai_edge_litert import __version__
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.gpu_options import GpuOptions
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import Options
from numpy.typing import NDArray

VERSION = f"ai-edge-litert {__version__}"
# For a machine without a GPU: SwiftShader, from Debian's chromium-common.
os.environ.setdefault("VK_ADD_DRIVER_FILES", "/usr/lib/chromium/vk_swiftshader_icd.json")


def load(model: bytes) -> CompiledModel:
    options = Options(
        hardware_accelerators=HardwareAccelerator.GPU | HardwareAccelerator.CPU,
        gpu_options=GpuOptions(enforce_f32=True),
    )
    return CompiledModel.from_buffer(model, options=options)


def invoke(compiled: Any, *inputs: NDArray[Any]) -> list[Any]:  # noqa: ANN401
    for place, (buffer, array) in enumerate(
        zip(compiled.create_input_buffers(0), inputs, strict=True)
    ):
        if tuple(buffer.get_tensor_details()["shape"]) != array.shape:
            compiled.resize_input_tensor(place, list(array.shape), strict=False)
    given, taken = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
    for buffer, array in zip(given, inputs, strict=True):
        buffer.write(array.reshape(-1))
    compiled.run_by_index(0, given, taken)
    layouts = [buffer.get_tensor_details() for buffer in taken]
    return [
        buffer.read(int(np.prod(one["shape"])), np.dtype(one["dtype"])).reshape(one["shape"])
        for buffer, one in zip(taken, layouts, strict=True)
    ]
