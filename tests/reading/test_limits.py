import gzip
import json
import os
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from graphstore.errors import InputError
from graphstore.reading import limits

HOSTILE = "x'); COPY (SELECT 1) TO 'made.csv'; --\" {c0} ? $1 [a]"


def test_headers_paths_and_formats_stay_text_in_sql(read, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = HOSTILE + " user"
    frame = pd.DataFrame({header: ["ann"], "place": [HOSTILE], "time": [f"2020-03-04 {HOSTILE}"]})
    frame.to_parquet(parquet := write("", f"{HOSTILE}/a.parquet"))
    for source in (frame, parquet, write(frame.to_csv(index=False), f"{HOSTILE}.csv")):
        found = read("visits", source, column={"user": header}, time_format=f"%Y-%m-%d {HOSTILE}").rows
        assert found.loc[0, ["user", "place", "start"]].tolist() == ["ann", HOSTILE, 1583308800]
    areas = read("areas", pd.DataFrame({"id": ["a"], HOSTILE: [1], "b": [2]}), column={f"{HOSTILE}2": "b"}).rows
    assert areas.loc["a"].to_dict() == {HOSTILE: 1, f"{HOSTILE}2": 2}
    assert not (tmp_path / "made.csv").exists()


def test_a_polygon_file_cannot_make_gdal_open_another_file(read, write):
    other = write("id,population\na,1\n", "other.csv")
    layer = f"<OGRVRTLayer name='other'><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>"
    for suffix in ("geojson", "gpkg", "shp"):
        with pytest.raises(InputError, match="cannot be read"):
            read("areas", write(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>", f"a.{suffix}"))


def test_a_long_text_is_refused(read):
    assert len(read("places", pd.DataFrame({"id": ["x" * limits.MAX_TEXT_CHARACTERS]})).rows) == 1
    with pytest.raises(InputError, match="limit of 1,000 characters") as refusal:
        read("places", pd.DataFrame({"id": ["x" * (limits.MAX_TEXT_CHARACTERS + 1)]}))
    assert len(str(refusal.value)) < 300


@pytest.mark.parametrize("rows_before", [0, 20_000])
def test_a_long_row_is_refused(read, write, rows_before):
    with pytest.raises(InputError, match="limit of 8,000,000 bytes"):
        read("places", write("id,name\n" + "1,somewhere\n" * rows_before + "2," + "x" * 40_000_000 + "\n"))


def test_too_many_columns_are_refused(read, write):
    header = ["id", *(f"x{i}" for i in range(limits.MAX_COLUMNS))]
    for source in (write(",".join(header) + "\n"), pd.DataFrame(columns=header), write(json.dumps([header]), "a.json")):
        with pytest.raises(InputError, match="limit is 5,000"):
            read("areas", source)


def test_a_file_that_unpacks_out_of_all_proportion_is_refused(read, write, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_GRACE_BYTES", 1000)
    content = b"user\n" + b"a\n" * 1_000_000
    for name in ("a.zip", "a.xlsx"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", content)
    for path in (write(gzip.compress(content), "a.csv.gz"), tmp_path / "a.zip", tmp_path / "a.xlsx"):
        with pytest.raises(InputError, match="more than 200 times its size"):
            read("people", path)


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000_000,) * 2)
from graphstore import InputError, Ledger
from graphstore.reading.options import ReadOptions
from graphstore.reading.places import FIELDS
from graphstore.reading.tables import connect, read_tables
for path in sys.argv[1:]:
    try:
        with connect(threads=1) as connection:
            for table in read_tables([path], FIELDS, ReadOptions(), Ledger("places"), connection):
                table.arrow(id=table.column("id"))
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_files_far_past_the_limits_are_refused_under_caps_on_memory_time_and_disk(write, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "id"
    book.save(tmp_path / "sparse.xlsx")
    with (endless := write("id,name\n" + "1,a\n" * 20_000, "endless.csv")).open("ab") as file:
        file.truncate(4_000_000_000)
    expected = {
        write(gzip.compress(b"id\n" * 3_000_000) * 1000, "nine_gigabytes.csv.gz"): "200 times its size",
        write("id," * 2_000_000, "wide.csv"): "limit is 5,000",
        write("[" * 1_000_000, "deep.json"): "cannot be read",
        endless: "limit of 8,000,000 bytes",
        tmp_path / "sparse.xlsx": "too many cells",
    }
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", CAPPED, *expected], capture_output=True, text=True, env=one_thread)
    assert done.returncode == 0, done.stderr
    for message, cause in zip(done.stdout.splitlines(), expected.values(), strict=True):
        assert cause in message


def test_a_file_that_would_fill_the_disk_is_refused_and_leaves_no_copy(read, write, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(InputError, match=r"free disk.*TMPDIR"):
        read("people", write(gzip.compress(b"user\n" + b"ann\n" * 100), "a.csv.gz"))
    assert not list(scratch.iterdir())
