"""Progress, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@cache
def _console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False)


def say(sentence: str) -> None:
    """Tell the user something that is not a result."""
    _console().print(sentence, soft_wrap=True)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal for as long as the block runs, and yield the function that advances it."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=_console(), transient=True, disable=not _console().is_terminal) as bar:
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)
