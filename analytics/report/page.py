"""The report of a city: its findings, the figures of each run, and how they came about."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from analytics.export.files import checked_target, drafting
from analytics.export.privacy import MIN_PEOPLE
from analytics.export.results import CityResults
from analytics.figures.catalog import Drawing, drawings
from analytics.figures.sheet import Sheet
from analytics.figures.style import styled
from analytics.figures.view import View
from analytics.figures.wording import cell
from analytics.report.images import data_uri
from analytics.report.parameters import ReportParameters
from analytics.report.studies import STUDIES, Study
from graphstore.city import City
from graphstore.errors import MissingDataError
from graphstore.ledger import Ledger
from graphstore.progress import progress
from graphstore.results.records import RunRecord

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("analytics.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Section(NamedTuple):
    study: Study
    run: RunRecord
    findings: list[str]
    figures: list[tuple[Drawing, Sheet]]


def write_report(city: City, out: str | Path, **parameters: Any) -> Path:
    """Write one self-contained HTML file from what the graph holds. The parameters are `ReportParameters`' fields."""
    p, file = ReportParameters.of(**parameters), checked_target(out, (".html", ".htm"))
    with styled(), progress("Drawing the report"):
        with city.locked():
            results, loads = CityResults(city), city.loads()
            sections = [
                _section(study, View(run, results, p.person_level))
                for analysis, study in STUDIES.items()
                for run in results.runs.values()
                if run.analysis == analysis
            ]
        page = _TEMPLATES.get_template("report.html").render(
            city=city.name,
            title=p.title or city.name,
            person_level=p.person_level,
            sections=sections,
            loads=loads,
            min_people=MIN_PEOPLE,
            version=version("urbangraph"),
        )
    with drafting(file, private=p.person_level) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return file


def _section(study: Study, view: View) -> Section:
    figures = []
    for drawing in drawings(view.run.analysis).values():
        try:
            drawing.draw(view, sheet := Sheet())
        except MissingDataError:
            continue
        if sheet.panels or sheet.tables:
            figures.append((drawing, sheet))
    return Section(study, view.run, list(study.findings(view)), figures)


def _anonymous_notes(ledger: Ledger) -> list[str]:
    """A file's name may be a person's id, so a note on one file goes without it."""
    names = {name for file in ledger.files for name in (file, Path(file).name)}
    parts = (note.partition(": ") for note in ledger.notes)
    return list(
        dict.fromkeys(f"In a file: {rest}" if head in names else head + colon + rest for head, colon, rest in parts)
    )


_TEMPLATES.filters |= {"cell": cell, "data_uri": data_uri, "anonymous_notes": _anonymous_notes}
