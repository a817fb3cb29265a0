"""A progress bar on the standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from conformance.report.terminal import console

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to tell how many steps are done, of how many. The bar is made at its first call."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    bar: Progress | None = None
    with ExitStack() as shown:

        def advance(done: int, total: int) -> None:
            nonlocal bar
            bar = bar or _bar(label)
            bar.update(bar.task_ids[0], completed=done, total=total)
            if not bar.live.is_started:
                shown.enter_context(bar)
            bar.refresh()

        yield advance


def _bar(label: str) -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    # No refreshing thread, since the process may fork.
    bar = Progress(
        label,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(label)
    return bar
