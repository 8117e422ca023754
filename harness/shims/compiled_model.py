"""LiteRT's compiled models, through the C API of the wheel's library.

The wheel's Python classes cannot ask for half precision, and take half a second to import.
"""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import Structure, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import ai_edge_litert
import numpy as np
from frames import Array

FOLDER = Path(ai_edge_litert.__file__).parent
LIBRARY = ctypes.CDLL(str(FOLDER / "libLiteRt.so"))
KEEP = ctypes.CFUNCTYPE(None, c_void_p)(lambda payload: None)

# The values of the headers in litert/c.
CPU, GPU = 1, 2
READ, WRITE = 0, 1
LIBRARY_FOLDER_TAG, LOG_SEVERITY_TAG = 22, 25
INT, STRING = 2, 8
ERRORS_ONLY = 3
DTYPES = {1: "f4", 2: "i4", 3: "u1", 4: "i8", 6: "?", 7: "i2", 8: "c8", 9: "i1", 10: "f2"}
DTYPES |= {11: "f8", 12: "c16", 13: "u8", 16: "u4", 17: "u2"}


class Setting(Structure):
    _fields_ = [("tag", ctypes.c_int64), ("type", ctypes.c_int64), ("value", c_void_p)]


class Layout(Structure):
    _fields_ = [("rank", c_uint, 7), ("extents", c_int * 8), ("strides", c_uint * 8)]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.extents[: self.rank])


class TensorType(Structure):
    _fields_ = [("element", c_int), ("layout", Layout)]


def call(name: str, *arguments: object) -> None:
    """A plain int is passed as a size_t, whose register also suits an int parameter."""
    words = [c_size_t(one) if isinstance(one, int) else one for one in arguments]
    if status := LIBRARY[f"LiteRt{name}"](*words):
        raise RuntimeError(f"LiteRt{name} gave status {status}")


def get(name: str, *arguments: object, kind: Any = c_void_p) -> Any:  # noqa: ANN401
    """For a function whose last parameter is its result."""
    result = kind()
    call(name, *arguments, byref(result))
    return result


def create_environment() -> c_void_p:
    folder = c_char_p(bytes(FOLDER))
    settings = (Setting * 2)(
        Setting(LIBRARY_FOLDER_TAG, STRING, ctypes.cast(folder, c_void_p)),
        Setting(LOG_SEVERITY_TAG, INT, ERRORS_ONLY),
    )
    environment: c_void_p = get("CreateEnvironment", len(settings), settings)
    return environment


class CompiledModel(ExitStack):
    """The first subgraph of a file, on the GPU as far as it goes. Closing it frees everything."""

    def load(self, environment: c_void_p, file: bytes, options: dict[bytes, bytes]) -> None:
        """`options` has TOML for each accelerator. LiteRT copies neither that nor the file."""
        self.environment, self.file, self.options = environment, file, options
        model = self.own("Model", get("CreateModelFromBuffer", environment, file, len(file)))
        choices = self.own("Options", get("CreateOptions"))
        call("SetOptionsHardwareAccelerators", choices, GPU | CPU)
        for name, text in options.items():
            call("AddOpaqueOptions", choices, get("CreateOpaqueOptions", name, text, KEEP))
        compiled = get("CreateCompiledModel", environment, model, choices)
        self.compiled = self.own("CompiledModel", compiled)
        self.find_signature(model)
        self.inputs, self.outputs = self.tensors("Input"), self.tensors("Output")
        self.make_buffers()

    def own(self, kind: str, handle: c_void_p) -> c_void_p:
        self.callback(LIBRARY[f"LiteRtDestroy{kind}"], handle)
        return handle

    def find_signature(self, model: c_void_p) -> None:
        """A file that has none is given one. Each lists its tensors in the subgraph's order."""
        first = get("GetModelSubgraph", model, 0).value
        for index in range(get("GetNumModelSignatures", model, kind=c_size_t).value):
            self.index, self.signature = index, get("GetModelSignature", model, index)
            if get("GetSignatureSubgraph", self.signature).value == first:
                return
        raise RuntimeError("no signature leads to the first subgraph")

    def tensors(self, side: str) -> list[int]:
        places = range(get(f"GetNumSignature{side}s", self.signature, kind=c_size_t).value)
        tensors = [get(f"GetSignature{side}TensorByIndex", self.signature, i).value for i in places]
        names = [get(f"GetSignature{side}Name", self.signature, i, kind=c_char_p) for i in places]
        if len({name.value for name in names}) < len(set(tensors)):
            raise RuntimeError(f"two {side.lower()}s have one name, and LiteRT goes by names")
        return tensors

    def input_layout(self, place: int) -> Layout:
        where = self.compiled, self.index, place
        layout: Layout = get("GetCompiledModelInputTensorLayout", *where, kind=Layout)
        return layout

    def output_layouts(self, allocates: bool) -> list[Layout]:
        layouts = (Layout * len(self.outputs))()
        where = self.compiled, self.index
        call("GetCompiledModelOutputTensorLayouts", *where, len(layouts), layouts, allocates)
        return list(layouts)

    def make_buffers(self) -> None:
        """A tensor that is listed twice has one buffer."""
        sides = {"Output": (self.outputs, self.output_layouts(allocates=True))}
        sides["Input"] = self.inputs, list(map(self.input_layout, range(len(self.inputs))))
        self.buffers: dict[int, c_void_p] = {}
        for side, (tensors, layouts) in sides.items():
            for place, tensor in enumerate(tensors):
                if tensor in self.buffers:
                    continue
                kind = TensorType(element_type(tensor), layouts[place])
                where = self.compiled, self.index, place
                needs = get(f"GetCompiledModel{side}BufferRequirements", *where)
                buffer = get(
                    "CreateManagedTensorBufferFromRequirements",
                    *(self.environment, byref(kind), needs),
                )
                self.buffers[tensor] = self.own("TensorBuffer", buffer)

    def nodes_on_gpu(self) -> int:
        metrics = get("CompiledModelGetDelegationMetrics", self.compiled)
        nodes = 0
        for i in range(get("GetNumDelegationMetricsAccelerators", metrics, kind=c_size_t).value):
            one = get("GetDelegationMetricsAccelerator", metrics, i)
            if get("GetAcceleratorDelegationMetricsHardwareType", one, kind=c_int).value & GPU:
                count = get("GetAcceleratorDelegationMetricsDelegatedNodeCount", one, kind=c_int)
                nodes += count.value
        return nodes

    def resize(self, shapes: Sequence[tuple[int, ...]]) -> bool:
        """Returns whether any input had another shape."""
        changes = [(i, new) for i, new in enumerate(shapes) if new != self.input_layout(i).shape]
        for place, shape in changes:
            where = self.compiled, self.index, place
            extents = (c_int * len(shape))(*shape)
            call("CompiledModelResizeInputTensorNonStrict", *where, extents, len(shape))
        if changes:
            self.make_buffers()
        return bool(changes)

    def invoke(self, inputs: Sequence[bytes]) -> list[Array]:
        for tensor, data in zip(self.inputs, inputs, strict=True):
            self.copy(tensor, np.frombuffer(data, np.uint8), WRITE)
        lists: list[object] = []
        for tensors in (self.inputs, self.outputs):
            lists += [len(tensors), (c_void_p * len(tensors))(*map(self.buffers.get, tensors))]
        call("RunCompiledModel", self.compiled, self.index, *lists)
        outputs = []
        for tensor, layout in zip(self.outputs, self.output_layouts(allocates=False), strict=True):
            if (element := element_type(tensor)) not in DTYPES:
                raise RuntimeError(f"an output has element type {element}, which numpy lacks")
            outputs.append(np.empty(layout.shape, DTYPES[element]))
            self.copy(tensor, outputs[-1], READ)
        return outputs

    def copy(self, tensor: int, array: Array, mode: int) -> None:
        buffer, memory = self.buffers[tensor], c_void_p()
        if array.nbytes == 0:
            return
        if array.nbytes > get("GetTensorBufferPackedSize", buffer, kind=c_size_t).value:
            raise RuntimeError("a tensor has outgrown the buffer that LiteRT asked for")
        call("LockTensorBuffer", buffer, byref(memory), mode)
        ours = c_void_p(array.ctypes.data)
        ctypes.memmove(*((memory, ours) if mode == WRITE else (ours, memory)), array.nbytes)
        call("UnlockTensorBuffer", buffer)


def element_type(tensor: int) -> int:
    return int(get("GetRankedTensorType", tensor, kind=TensorType).element)
