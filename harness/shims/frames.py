"""The target's side of the exec: protocol, for runtimes that ship as Python wheels."""

import mmap
import os
import struct
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

# Set before NumPy loads, which would start a thread that spins. The shims import this file first.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from numpy.typing import NDArray

MAGIC = b"LCK1"
RUN, HELLO, AGAIN = 0, 1, 4
# Only litecheck's own shims are sent these.
RENEW, BUNDLE = 0x102, 0x103
DONE, REFUSED, FELL_BACK, DIED = 0, 1, 2, 3
HEADER = struct.Struct("<4sII")
LENGTH = struct.Struct("<I")

Array = NDArray[Any]
Runner = Callable[[bytes, Sequence[bytes]], Sequence[Array]]
Feed = tuple[tuple[int, ...], bytes]
Repeater = Callable[[Sequence[Feed]], Sequence[Array]]
Blob = bytes | memoryview
Reply = tuple[int, Sequence[Blob]]


class FellBack(list[Array]):
    """Outputs that other kernels computed, because those under test handed the model back."""


def as_array(data: bytes, details: dict[str, Any]) -> Array:
    return np.frombuffer(data, details["dtype"]).reshape(details["shape"])


def read_blob(requests: BinaryIO) -> bytes:
    (length,) = LENGTH.unpack(requests.read(LENGTH.size))
    return requests.read(length)


def feeds_of(blobs: list[bytes]) -> list[Feed]:
    shapes = [struct.unpack(f"<{len(shape) // 4}i", shape) for shape in blobs[::2]]
    return list(zip(shapes, blobs[1::2], strict=True))


def reply_of(compute: Callable[..., Sequence[Array]], *arguments: object) -> Reply:
    try:
        outputs = compute(*arguments)
    except RecursionError:  # A RuntimeError, but a bug like any other exception.
        raise
    except RuntimeError as refusal:
        return REFUSED, [" ".join(str(refusal).split()).encode()]
    blobs: list[Blob] = []
    for output in outputs:
        # Not copied, as a wrong shape can claim gigabytes.
        data = output.ravel().view(np.uint8).data
        blobs += struct.pack(f"<{output.ndim}i", *output.shape), data
    return FELL_BACK if isinstance(outputs, FellBack) else DONE, blobs


def parts_of(tag: int, blobs: Sequence[Blob]) -> list[Blob]:
    parts: list[Blob] = [HEADER.pack(MAGIC, tag, len(blobs))]
    for blob in blobs:
        parts += LENGTH.pack(min(len(blob), 0xFFFFFFFF)), blob
    return parts


def send(replies: BinaryIO, tag: int, blobs: Sequence[Blob]) -> None:
    replies.writelines(parts_of(tag, blobs))
    replies.flush()


def serve(
    run: Runner,
    again: Repeater | None = None,
    *,
    forks: bool = False,
    adapter: Callable[[], str] | None = None,
    bundle: Callable[[list[bytes]], Reply] | None = None,
) -> None:
    """Answers requests with `run(model, inputs)` and `again(feeds)` until standard input ends.

    With `forks`, a crash costs no new start of Python. The runtime must have no threads yet.
    `adapter()` names the GPU for the reports.
    """
    with open(0, "rb", 1 << 16) as requests, open(os.dup(1), "wb", 1 << 16) as replies:
        os.dup2(2, 1)  # What the runtime prints must not land inside a frame.
        # Shared with the process that replaces this one, which can take over only while it is set.
        owes_reply = mmap.mmap(-1, 1)
        while forks and (child := os.fork()):
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if not owes_reply[0]:
                os._exit(status if status >= 0 else 128 - status)  # As a shell reports a signal.
            owes_reply[0] = False
            send(replies, DIED, [struct.pack("<i", status)])
        while header := requests.read(HEADER.size):
            _, tag, count = HEADER.unpack(header)
            blobs = [read_blob(requests) for _ in range(count)]
            owes_reply[0] = True
            reply: Reply = REFUSED, [b"unknown tag"]
            if tag == RUN:
                reply = reply_of(run, blobs[0], blobs[1:])
            elif tag == AGAIN and again is not None:
                reply = reply_of(again, feeds_of(blobs))
            elif tag == HELLO and adapter is not None:
                reply = DONE, [b"litecheck adapter", adapter().encode()]
            elif tag == BUNDLE and bundle is not None:
                reply = bundle(blobs)
            elif tag == RENEW and forks:
                os._exit(0)
            owes_reply[0] = False
            send(replies, *reply)
