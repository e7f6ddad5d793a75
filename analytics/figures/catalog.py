"""Finds the figures of an analysis, and draws one.

A figure is a module in the folder of its analysis. Its docstring is the title, a blank line and the caption; `ORDER`
places it; `draw(view, sheet)` reads a `View` and fills a `Sheet`, or raises `MissingDataError` to be left out.
"""

import pkgutil
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import NamedTuple

from matplotlib.figure import Figure

from analytics.export.results import CityResults
from analytics.figures.sheet import Sheet
from analytics.figures.style import styled
from analytics.figures.view import View
from graphstore.city import City
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.results.records import RunRecord


class Drawing(NamedTuple):
    order: int
    name: str
    title: str
    caption: str
    draw: Callable[[View, Sheet], None]


def drawings(analysis: str) -> dict[str, Drawing]:
    """The figures of an analysis by name, in order."""
    package, found = import_module(f"analytics.figures.{analysis}"), []
    for entry in pkgutil.iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{entry.name}")
        title, _, caption = (module.__doc__ or entry.name).partition("\n\n")
        order = getattr(module, "ORDER", sys.maxsize)
        found.append(Drawing(order, entry.name, title.rstrip("."), " ".join(caption.split()), module.draw))
    return {drawing.name: drawing for drawing in sorted(found)}


def draw(run: RunRecord, figure: str | None = None, city: City | None = None, *, person_level: bool = False) -> Figure:
    """The named figure of a run, or the first that can be drawn. Maps need the `city`."""
    known = drawings(run.analysis)
    if figure is not None and figure not in known:
        raise InputError(f"{run.analysis} has no figure {figure!r}. {nearest_name(figure, known)}")
    with city.locked() if city else nullcontext(), styled():
        view = View(run, None if city is None else CityResults(city), person_level)
        if figure is not None:
            return _whole(known[figure], view)
        for drawing in known.values():
            with suppress(MissingDataError):
                return _whole(drawing, view)
    raise MissingDataError(f"{run.id} has nothing to draw. Its notes say why.")


def _whole(drawing: Drawing, view: View) -> Figure:
    sheet = Sheet(shared=True)
    drawing.draw(view, sheet)
    return sheet.arranged(drawing.title + " (stale)" * view.run.stale)
