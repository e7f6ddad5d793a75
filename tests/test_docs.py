"""Every `python` and `sh` block of the manual runs, in a folder that holds the synthetic city's files."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import shapely

import analytics
from analytics.demo import run_demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def write_readme_files(folder):
    town = analytics.make_city(size="tiny")
    shapes = shapely.to_geojson(shapely.from_wkt(town.areas["geometry"]))
    features = [
        {"type": "Feature", "properties": {"GEOID": id}, "geometry": json.loads(shape)}
        for id, shape in zip(town.areas["id"], shapes, strict=True)
    ]
    (folder / "block_groups.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    town.areas.drop(columns="geometry").to_csv(folder / "acs.csv", index=False)
    checkins = town.visits.join(town.places.set_index("id"), on="place").rename(columns={"place": "venue_id"})
    checkins.to_csv(folder / "checkins.csv", index=False)


@pytest.fixture(scope="module")
def folder(store, tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("docs"), set(store.cities())
    analytics.write_city(folder / "city")
    write_readme_files(folder)
    with chdir(folder):
        run_demo(store, 0)
        yield folder
    for name in set(store.cities()) - before:
        store.drop(name)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(folder, page):
    namespace = {}
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "toml":
            (folder / "study.toml").write_text(code)
        else:
            done = subprocess.run(["bash", "-euc", code], env=environment, input="", capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
