"""A progress line on standard error for long runs."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

_DELAY_SECONDS = 1.5


class Progress:
    def __init__(self) -> None:
        self._text = "reading the source"
        self._done = threading.Event()

    def set_status(self, text: str) -> None:
        self._text = text

    def _refresh_display(self) -> None:
        """Runs in a separate thread, so that the elapsed time advances during a long statement."""
        if self._done.wait(_DELAY_SECONDS):
            return
        with tqdm(bar_format="sqlmine: {desc} [{elapsed}]", desc=self._text, leave=False, ncols=100, nrows=24) as bar:
            bar.start_t -= _DELAY_SECONDS
            while not self._done.wait(0.2):
                bar.set_description_str(self._text)


@contextmanager
def show_progress(is_enabled: bool) -> Iterator[Progress]:
    progress = Progress()
    if not (is_enabled and sys.stderr and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))):
        yield progress
        return
    thread = threading.Thread(target=progress._refresh_display, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        progress._done.set()
        thread.join()
