"""Progress lines with the time left."""

import time

from .channel import Send


class Meter:
    def __init__(self, send: Send, label: str, total: int, done: int = 0) -> None:
        self.send, self.label, self.total, self.first = send, label, total, done
        self.start = time.monotonic()

    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def show(self, done: int, detail: str = "") -> None:
        left = self.elapsed() / (done - self.first) * (self.total - done)
        clock = f"{left:.0f} s" if left < 120 else f"{left / 60:.0f} min"
        self.send({"progress": {"message": f"{self.label}{detail}, {clock} left", "done": done, "total": self.total}})
