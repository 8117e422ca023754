"""LiteRT as an exec: target. The argument names an OpResolverType."""

import sys
from collections.abc import Sequence
from itertools import islice

from frames import DONE, Array, Feed, FellBack, Reply, parts_of, reply_of, serve

# isort: split
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

RESOLVER = OpResolverType[sys.argv[1]]
HAS_DELEGATE = RESOLVER == OpResolverType.BUILTIN
# Far more than any case of a bundle is due.
MAX_BUNDLED_BYTES = 1 << 20


class Runtime:
    """It goes by the binding, as the public class takes longer than most cases take to run."""

    def load(self, model: bytes) -> None:
        try:
            interpreter = Interpreter(
                model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
            )
        except ValueError as error:  # How it refuses a file; later it raises RuntimeError.
            raise RuntimeError(error) from error
        # The old binding goes first, as it points into its model.
        self.binding = interpreter._interpreter
        self.model, self.said = model, ""

    def run(self, model: bytes, inputs: Sequence[bytes]) -> list[Array]:
        self.load(model)
        self.binding.AllocateTensors()
        return self.invoke_main(inputs)

    def again(self, feeds: Sequence[Feed]) -> list[Array]:
        is_resized = False
        for index, (shape, _) in zip(self.binding.InputIndices().tolist(), feeds, strict=True):
            if tuple(self.binding.TensorSize(index, 0)) != shape:
                self.binding.ResizeInputTensor(index, np.array(shape, np.int32), False, 0)
                is_resized = True
        if is_resized:
            self.binding.AllocateTensors()
        return self.invoke_main([data for _, data in feeds])

    def bundle(self, blobs: list[bytes]) -> Reply:
        """protocol.h describes the request. A subgraph has its own arena, and its own refusal."""
        rest = iter(blobs)
        try:
            self.load(next(rest))
        except RuntimeError:
            return DONE, []
        replies = []
        for subgraph, input_list in enumerate(rest):
            inputs, outputs = (memoryview(one).cast("i") for one in (input_list, next(rest)))
            data = list(islice(rest, len(inputs)))
            tag, parts = reply_of(self.run_subgraph, subgraph, inputs, data, outputs)
            if sum(map(len, parts)) > MAX_BUNDLED_BYTES:
                break
            replies.append(b"".join(parts_of(tag, parts)))
        return DONE, replies

    def run_subgraph(
        self, subgraph: int, inputs: Sequence[int], data: Sequence[bytes], outputs: Sequence[int]
    ) -> list[Array]:
        try:
            self.binding.AllocateTensors(subgraph)
            return self.invoke(subgraph, inputs, data, outputs)
        except RuntimeError as error:  # Its text starts with that of the last one.
            earlier, self.said = self.said, str(error)
            raise RuntimeError(self.said.removeprefix(earlier)) from error

    def invoke_main(self, data: Sequence[bytes]) -> list[Array]:
        binding = self.binding
        inputs, outputs = binding.InputIndices().tolist(), binding.OutputIndices().tolist()
        results = self.invoke(0, inputs, data, outputs)
        # A delegate that takes any node adds one of its own, after those of the file.
        if HAS_DELEGATE and binding.NodeName(binding.NumNodes() - 1) != "DELEGATE":
            return FellBack(results)
        return results

    def invoke(
        self, subgraph: int, inputs: Sequence[int], data: Sequence[bytes], outputs: Sequence[int]
    ) -> list[Array]:
        for index, values in zip(inputs, data, strict=True):
            view = self.view(subgraph, index)
            if view.ndim == 0:  # A copy.
                scalar = np.frombuffer(values, view.dtype).reshape(())
                self.binding.SetTensor(index, scalar, subgraph)
            elif values:
                view.data.cast("B")[:] = values
        self.binding.Invoke(subgraph)
        return [self.view(subgraph, index) for index in outputs]

    def view(self, subgraph: int, index: int) -> Array:
        """Valid until the next allocation. The binding has none of an empty tensor."""
        binding = self.binding
        try:
            array: Array = binding.tensor(binding, index, subgraph)
        except ValueError:
            if 0 not in (shape := binding.TensorSize(index, subgraph)):
                raise
            return np.empty(shape, binding.TensorType(index, subgraph))
        return array


wheel = Runtime()
serve(wheel.run, wheel.again, forks=True, bundle=wheel.bundle)
