import bz2
import csv
import gzip
import lzma
import re
import unicodedata
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from graphstore.errors import InputError


def with_decimal_commas(frame):
    return frame.replace(r"^(-?\d+)\.(\d+)$", r"\1,\2", regex=True).to_csv(sep=";", index=False)


def padded_title(frame):
    commas = "," * (frame.shape[1] - 1)
    return f"Export of 4 March{commas}\n{commas}\n{frame.to_csv(index=False)}{commas}\n"


SAVED = {
    "semicolons and decimal commas": with_decimal_commas,
    "tabs": lambda frame: frame.to_csv(sep="\t", index=False),
    "mark, CRLF and quotes": lambda frame: (
        "\ufeff" + frame.to_csv(index=False, lineterminator="\r\n", quoting=csv.QUOTE_ALL)
    ),
    "blank rows": lambda frame: "\n" + frame.to_csv(index=False).replace("\n", "\n\n"),
    "title": lambda frame: "Our data, second try\n" + frame.to_csv(index=False),
    "title and blank rows of a spreadsheet": padded_title,
    "case and spaces": lambda frame: (
        (" " + frame + " ").rename(columns=lambda name: f" {name.upper().replace('_', ' ')} ").to_csv(index=False)
    ),
    "row numbers and trailing commas": lambda frame: frame.iloc[:, ::-1].to_csv(lineterminator=",\n"),
    "two kinds of line end and a line of spaces": lambda frame: frame.to_csv(index=False).replace("\n", "\r\n  \n", 1),
    "accents apart, and no-break spaces": lambda frame: unicodedata.normalize("NFD", frame.to_csv(index=False)).replace(
        "; ", ";\xa0"
    ),
    "header repeated": lambda frame: frame[:1].to_csv(index=False) + frame[1:].to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(sample, write, form):
    sample.check(write(SAVED[form](sample.frame)))


def test_a_header_alone_is_refused(sample, read, write):
    with pytest.raises(InputError, match="only a header"):
        read(sample.kind, write(sample.text.splitlines()[0]))


def test_a_decimal_comma_leaves_a_workbooks_own_numbers_alone(read, tmp_path):
    pd.DataFrame({"id": ["a", "b"], "income": [1.234, "1.234,5"]}).to_excel(tmp_path / "book.xlsx", index=False)
    assert read("areas", tmp_path / "book.xlsx", decimal=",").rows["income"].tolist() == [1.234, 1234.5]


def test_a_workbook_reads_as_its_text_table_does(sample, tmp_path):
    cells = sample.frame.copy()
    for name in cells.columns.difference(["id", "place"]):
        if name.startswith(("time", "date")):
            cells[name] = pd.to_datetime(cells[name])
        elif cells[name].dropna().str.fullmatch(r"[-\d.]+").all():
            cells[name] = pd.to_numeric(cells[name])
    cells.to_excel(tmp_path / "book.xlsx", index=False, startrow=2, startcol=1)
    sample.check(tmp_path / "book.xlsx")


def test_a_folder_of_parquet_and_compressed_parts_reads_as_one_table(sample, write, tmp_path):
    write(gzip.compress(sample.frame[:1].to_csv(index=False).encode()), "parts/a.csv.gz")
    sample.frame[1:].to_parquet(write("", "parts/b/day=1/part.parquet"))
    for clutter in ("README.txt", "_SUCCESS", ".a.csv", "notes.pdf"):
        write("nothing", f"parts/{clutter}")
    assert len(sample.check(tmp_path / "parts").ledger.files) == 2


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("bz2", bz2.compress), ("xz", lzma.compress), ("zst", lambda data: pa.compress(data, "zstd", asbytes=True))],
)
def test_other_compressions_are_read(read, write, suffix, compress):
    assert list(read("people", write(compress(b"user\nann\n"), f"a.csv.{suffix}")).rows.index) == ["ann"]


def test_a_census_download_is_read_from_its_zip(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "acs.zip", "w") as archive:
        archive.writestr("ACSDT5Y2019.B19013-Data.csv", "GEO_ID,B19013_001E\n1500000US421010353011,52000\n")
        archive.writestr("ACSDT5Y2019.B19013-Column-Metadata.csv", "Column Name,Label\n")
        archive.writestr("ACSDT5Y2019.B19013-Table-Notes.txt", "Notes")
    assert read("areas", tmp_path / "acs.zip").rows["median_income"].tolist() == [52000]


def test_a_glob_takes_each_file_once_and_a_name_with_brackets_is_no_glob(read, write, tmp_path):
    first, odd = write("user\nann\n", "a1.csv"), write("user\nbo\n", "a[1].csv")
    assert list(read("people", odd).rows.index) == ["bo"]
    assert read("people", str(tmp_path / "a*.csv"), first).ledger.rows_read == 2


def test_the_first_sheet_is_read_unless_another_is_named(read, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name in ("ann", "bo"):
            pd.DataFrame({"user": [name]}).to_excel(book, sheet_name=f"of {name}", index=False)
    assert "Only its first sheet" in str(read("people", path).ledger)
    assert list(read("people", path, sheet="of bo").rows.index) == ["bo"]
    with pytest.raises(InputError, match=r"no column for 'place'.*--sheet"):
        read("visits", path)
    with pytest.raises(InputError, match="Did you mean 'of bo'"):
        read("people", path, sheet="of boo")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(read, write, encoding):
    path = write("id,name\n1,Café\n".encode(encoding))
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        read("places", path)
    assert read("places", path, encoding=encoding).rows["name"].tolist() == ["Café"]


def test_a_bad_byte_far_into_a_file_is_found(read, write):
    with pytest.raises(InputError, match=r"row 20002.*--encoding"):
        read("places", write(b"id,name\n" + b"1,somewhere\n" * 20_000 + b"2,Caf\xe9\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"user,place\n", "only a header"),
        ("a.csv", b"user,place\nann,1\nbo\n", "row 3: it has fewer cells"),
        ("a.csv", b"user,place\nann,1,2\n", "row 2: it has more cells"),
        ("a.csv", b'user,place\nann,"1\nbo,2\n', "row 2: a quoted cell is not closed"),
        ("a.csv", b'"Our" data\nuser,place\nann,1\nbo,"2"\ncy,3\n', "above its header has a misplaced quote"),
        ("a.csv", b"user,place,naics\nann,1,311.811\n", "row 2: '311.811' in column 'naics' is not a NAICS code"),
        ("a.csv", b"user,place,lat,lon\nann,1,40.7,74.1-\n", "row 2: '74.1-' in column 'lon' is not a number"),
        ("a.csv", b"who,place\nann,1\n", "no column for 'user'.*--column user="),
        ("a.csv", b"user,User,place\nann,bo,1\n", "both 'user' and 'User'"),
        ("a.csv", b'Title\nuser,place,duration\n\nann,"x\ny",5\nbo,2,long\n', "row 5: 'long' in column 'duration'"),
        ("a.csv.gz", gzip.compress(b"user,place\n" + b"ann,1\n" * 99, mtime=0)[:-9], "Check that it is whole"),
        *[(f"a.{kind}", b"user,place\n", "cannot be read") for kind in ("parquet", "xlsx", "zip", "gpkg", "json")],
    ],
)
def test_an_unusable_file_is_refused_by_name_with_its_cause(read, write, name, content, message):
    path = write(content, name)
    with pytest.raises(InputError, match=f"(?s)^{re.escape(str(path))}.*{message}"):
        read("visits", path)


def test_sources_that_name_no_table_are_refused(read, tmp_path):
    for source, message in [(tmp_path / "x.csv", "no file"), (tmp_path, "holds no table"), (["a.csv"], "A list")]:
        with pytest.raises(InputError, match=message):
            read("people", source)


def test_a_column_option_wins_and_must_match_in_some_file(read, write):
    both, other = write("user,venue_id,venue_index\nann,x,1\n"), write("user,place\nbo,2\n", "b.csv")
    assert read("visits", both, other, column={"place": "Venue Index"}).rows["place"].tolist() == ["1", "2"]
    with pytest.raises(InputError, match=r"no file has that header.*Did you mean"):
        read("visits", both, other, column={"place": "venue_idx"})
    with pytest.raises(InputError, match="Did you mean 'place'"):
        read("visits", both, column={"plaec": "venue_index"})


def test_columns_that_are_not_read_are_named_in_the_ledger(read, write):
    assert "Columns not read: when." in read("visits", write("user,place,when\nann,1,2020-01-01\n")).ledger.notes
