"""Worker processes, so that workloads compile side by side and one that hangs or crashes loses no other."""
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any


class Failure(Exception):
    """What went wrong in a worker, as text."""


def serve(pipe: Connection) -> None:
    os.setpgid(0, 0)  # so that stopping a worker stops the compilers that it started
    while True:
        try:
            function, args = pipe.recv()
        except EOFError:
            os._exit(0)
        try:
            pipe.send((function(*args), None))
        except Failure as failure:
            pipe.send((None, str(failure)))
        except Exception as error:
            pipe.send((None, f"{type(error).__name__}: {error}"))


class Worker:
    """A process that starts at the first call, and again after one that it did not answer."""

    def __init__(self, timeout: float):
        self.timeout = timeout
        self.process: Any = None

    def call(self, function: Callable, *args: Any) -> Any:
        if self.process is None:
            context = multiprocessing.get_context("spawn")
            self.pipe, other_end = context.Pipe()
            self.process = context.Process(target=serve, args=(other_end,))
            self.process.start()
            other_end.close()
        try:
            self.pipe.send((function, args))
            if not self.pipe.poll(self.timeout):
                raise TimeoutError(f"no answer in {self.timeout:.0f} s")
            result, error = self.pipe.recv()
        except (EOFError, OSError) as lost:
            self.stop()
            raise Failure(f"the worker was lost: {lost!r}") from None
        if error is not None:
            raise Failure(error)
        return result

    def stop(self) -> None:
        if self.process is None:
            return
        try:
            os.killpg(self.process.pid, signal.SIGKILL)
        except ProcessLookupError:
            self.process.kill()
        self.process.join()
        self.pipe.close()
        self.process = None


def share(workers: list[Worker], task: Callable[[Worker, Any], None], items: Iterable) -> None:
    """Runs the task for each item, on whichever worker is free."""
    pending, lock = list(items), threading.Lock()

    def drain(worker: Worker) -> None:
        while True:
            with lock:
                if not pending:
                    return
                item = pending.pop(0)
            task(worker, item)

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            list(threads.map(drain, workers))
        finally:
            with lock:
                pending.clear()


def take_steps(steps: list[Callable[[], None]], stop: Callable[[], None]) -> None:
    """Says how long each takes, and stops the workers whatever happens."""
    try:
        for step in steps:
            start = time.perf_counter()
            step()
            print(f"({step.__name__}: {time.perf_counter() - start:.0f} s)", flush=True)
    finally:
        stop()
