"""The report of a city: its findings, the figures of each run, and how they came about."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from analytics.export.privacy import MIN_PEOPLE, TooFewError
from analytics.export.results import CityResults
from analytics.figures.catalog import Drawing, drawings
from analytics.figures.sheet import Sheet
from analytics.figures.style import styled
from analytics.figures.view import View
from analytics.figures.wording import cell, label, short
from analytics.report.images import data_uri
from analytics.report.parameters import SUFFIXES, ReportParameters
from analytics.report.studies import STUDIES, Study
from analytics.targets import checked_target, drafting
from graphstore.city import City
from graphstore.collector import paused_collector
from graphstore.errors import MissingDataError
from graphstore.ledger import Ledger
from graphstore.progress import progress
from graphstore.results.records import RunRecord


def _without_files(text: str, ledger: Ledger) -> str:
    """A file's name may be a person's id."""
    for file in ledger.files:
        text = text.replace(file, "a file")
    return text


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("analytics.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"cell": cell, "data_uri": data_uri, "without_files": _without_files}


class Section(NamedTuple):
    study: Study
    heading: str
    run: RunRecord
    findings: list[str]
    figures: list[tuple[Drawing, Sheet]]
    withheld: list[str]
    """The titles of the figures that too few people stand behind."""


def write_report(city: City, out: str | Path, **parameters: Any) -> Path:
    """Write one self-contained HTML file from what the graph holds. The parameters are `ReportParameters`' fields."""
    p, file = ReportParameters.of(**parameters), checked_target(out, SUFFIXES)
    # Every panel lives until the page is written, so the collector would search them again and again for nothing.
    with styled(), paused_collector(), progress("Drawing the report"):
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
    section = Section(study, _heading(study, view), view.run, list(study.findings(view)), [], [])
    for drawing in drawings(view.run.analysis).values():
        try:
            drawing.draw(view, sheet := Sheet())
        except TooFewError:
            section.withheld.append(drawing.title)
        except MissingDataError:
            continue
        else:
            if sheet.panels or sheet.tables:
                section.figures.append((drawing, sheet))
    return section


def _heading(study: Study, view: View) -> str:
    """Runs of one analysis are told apart by their names, or else by their methods or outcomes."""
    run = view.run
    several = sum(other.analysis == run.analysis for other in view.graph.runs.values()) > 1
    detail = run.parameters.get("name") or short(", ".join(map(label, run.keys)), 50) * several
    return f"{study.heading} ({detail})" if detail else study.heading
