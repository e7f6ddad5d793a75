"""The two formats that hold one person's track: GPX and Geolife's PLT. Both keep time in UTC."""

from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from graphstore.errors import InputError

PLT_HEADER_LINES = 6
PLT_COLUMNS = ("latitude", "longitude", "break", "altitude", "days", "date", "clock")


def _read_gpx(path: Path) -> pd.DataFrame:
    root = ElementTree.parse(path).getroot()
    if root.tag.rpartition("}")[2] != "gpx":
        raise ValueError("it has no <gpx> element")
    rows = [(point.findtext("{*}time"), point.get("lat"), point.get("lon")) for point in root.iterfind(".//{*}trkpt")]
    points = pd.DataFrame(rows, columns=["time", "latitude", "longitude"], dtype="str")
    return points.assign(time=pd.to_datetime(points["time"].str.strip(), format="ISO8601", utc=True))


def _read_plt(path: Path) -> pd.DataFrame:
    with path.open(encoding="latin-1") as file:
        if not all(file.readline() for _ in range(PLT_HEADER_LINES)):
            raise ValueError(f"it ends within its {PLT_HEADER_LINES} header lines")
        points = pd.read_csv(file, names=PLT_COLUMNS, index_col=False, dtype="str")
    if points["clock"].isna().any():
        raise ValueError(f"line {points['clock'].isna().argmax() + PLT_HEADER_LINES + 1} is incomplete")
    time = pd.to_datetime(points["date"] + " " + points["clock"].str.strip(), format="%Y-%m-%d %H:%M:%S", utc=True)
    return points.assign(time=time)


READERS: dict[str, Callable[[Path], pd.DataFrame]] = {".gpx": _read_gpx, ".plt": _read_plt}


def read_track(path: Path) -> pd.DataFrame:
    """Time, latitude and longitude."""
    try:
        points = READERS[path.suffix.lower()](path)
        return points[["time", "latitude", "longitude"]].astype({"latitude": float, "longitude": float})
    except (OSError, ValueError, ElementTree.ParseError) as error:
        cause = str(error).splitlines()[0].partition(". You might")[0].rstrip(".")
        raise InputError(f"{path} cannot be read: {cause}. Copy or export the file again, or leave it out.") from None
