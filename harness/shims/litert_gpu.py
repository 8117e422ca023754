"""LiteRT's GPU delegate as an exec: target. It computes in float32, unless given `float16`."""

import os
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from ctypes import c_void_p
from functools import cached_property

from frames import Array, Feed, FellBack, serve

# isort: split
import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from compiled_model import CompiledModel, create_environment

# WebGPU ranks a software adapter below any real GPU.
os.environ.setdefault("VK_ADD_DRIVER_FILES", "/usr/lib/chromium/vk_swiftshader_icd.json")

OPTIONS = {
    b"gpu_options": b"precision = 1" if "float16" in sys.argv[1:] else b"precision = 2",
    # What the delegate declines goes to the kernels that have the fewest faults of their own.
    b"xnnpack": b'kernel_mode = "reference"\nnum_threads = 1',
}
NO_ADAPTER = (
    "WebGPU found no adapter: install libvulkan1, and your GPU's Vulkan driver or "
    "chromium-common, which has SwiftShader"
)


def empty_model() -> bytes:
    graph, model, builder = schema.SubGraphT(), schema.ModelT(), flatbuffers.Builder()
    graph.tensors, graph.operators, model.operatorCodes = [], [], []
    model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Runtime:
    model = CompiledModel()
    is_on_gpu = False

    @cached_property
    def environment(self) -> c_void_p:
        """One for the process, as it keeps the shaders that have been compiled."""
        return create_environment()

    def load(self, model: bytes) -> None:
        self.model.close()
        self.model.load(self.environment, model, OPTIONS)
        self.is_on_gpu = self.model.nodes_on_gpu() > 0

    def log_of_loading(self, model: bytes) -> str:
        with tempfile.TemporaryFile("w+", errors="replace") as log, open(os.dup(2), "wb") as usual:
            os.dup2(log.fileno(), 2)
            try:
                with suppress(RuntimeError):
                    self.load(model)
            finally:
                os.dup2(usual.fileno(), 2)
            log.seek(0)
            return log.read()

    def adapter(self) -> str:
        """Only the log names it, as the first model is loaded."""
        log = self.log_of_loading(empty_model())
        if found := re.search(r"Selected adapter: (.*?), arch=", log):
            return found[1]
        sys.exit(log + NO_ADAPTER)

    def run(self, model: bytes, inputs: Sequence[bytes]) -> list[Array]:
        try:
            self.load(model)
        except RuntimeError as status:
            # The reason is in the log. That was not held back the first time, as a crash needs it.
            reasons = re.findall(r"^ERROR: (?!Following)(.*)", self.log_of_loading(model), re.M)
            raise RuntimeError(reasons[0] if reasons else status) from status
        return self.invoke(inputs)

    def again(self, feeds: Sequence[Feed]) -> list[Array]:
        # After a resize the delegate chooses its nodes anew, and LiteRT does not say which.
        self.is_on_gpu &= not self.model.resize([shape for shape, _ in feeds])
        return self.invoke([data for _, data in feeds])

    def invoke(self, inputs: Sequence[bytes]) -> list[Array]:
        outputs = self.model.invoke(inputs)
        return outputs if self.is_on_gpu else FellBack(outputs)


wheel = Runtime()
serve(wheel.run, wheel.again, forks=True, adapter=wheel.adapter)
