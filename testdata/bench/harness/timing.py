"""Times a peer's call as `gpuelem bench` times ours: in batches of back-to-back calls, by the host's clock."""
import statistics
import time
from collections.abc import Callable
from typing import Any

BATCHES = 5
BATCH_CALLS = 20


def microseconds(call: Callable[[], Any], wait: Callable[[Any], Any], batch_us: float = 20_000) -> float:
    """A batch has fewer calls if it would take over batch_us, and a call that does so alone is timed just once.

    The first call, which may compile, does not count. `wait` takes a result, and returns when the GPU has finished.
    """

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        wait(result)
        return (time.perf_counter() - start) / calls * 1e6

    batch(1)
    once = batch(1)
    if once > batch_us:
        return once
    return statistics.median(batch(min(BATCH_CALLS, int(batch_us / once))) for _ in range(BATCHES))
