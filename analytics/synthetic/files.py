"""The synthetic city as the files that a user would bring, or straight into the graph."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyogrio
import shapely

from analytics.synthetic.city import SyntheticCity, make_city
from graphstore.errors import InputError

if TYPE_CHECKING:
    from graphstore.city import City
    from graphstore.store import Store

TABLES = ("tracts", "places", "people", "visits", "patterns", "panel")
NAMES = ("areas.geojson", *(f"{table}.csv" for table in TABLES), "pings.parquet", "truth")


def write_city(folder: str | Path, **parameters: Any) -> list[Path]:
    """Write a synthetic city and its truth into `folder`, and return the files. No file is overwritten."""
    folder = Path(folder)
    if taken := [name for name in NAMES if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} already exists. Give a new folder, or remove the old files first.")
    synthetic = make_city(**parameters)
    try:
        (folder / "truth").mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Give another folder.") from None
    files = [_write_areas(synthetic.areas, folder / "areas.geojson")]
    files += [_write_table(getattr(synthetic, table), folder / f"{table}.csv") for table in TABLES]
    if synthetic.parameters.pings:
        files.append(_write_pings(synthetic, folder / "pings.parquet"))
    return files + _write_truth(synthetic, folder / "truth")


def load_city(store: "Store", name: str, synthetic: SyntheticCity) -> "City":
    """Load every table of a synthetic city into the city called `name`."""
    city = store.city(name, timezone=synthetic.timezone)
    with city.locked():
        for kind, tables in _loads(synthetic).items():
            city.load(kind, *tables)
    return city


def came_from(city: "City", synthetic: SyntheticCity) -> bool:
    """Whether all that a city holds is this synthetic city, as `load_city` puts it there, in whole or in part."""
    ours = {(kind, sum(map(len, tables)), None) for kind, tables in _loads(synthetic).items()}
    theirs = [(load["kind"], load["ledger"].rows_read, load.get("stamp")) for load in city.loads()]
    if not ours.issuperset(theirs) or len(set(theirs)) < len(theirs):
        return False
    return city.areas(columns=["income"])["income"].to_dict() == synthetic.areas.set_index("id")["income"].to_dict()


def _loads(synthetic: SyntheticCity) -> dict[str, list[pd.DataFrame]]:
    return {"areas": [synthetic.areas, synthetic.tracts]} | {kind: [getattr(synthetic, kind)] for kind in TABLES[1:]}


def _write_table(table: pd.DataFrame, file: Path) -> Path:
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file)
    return file


def _write_areas(areas: pd.DataFrame, file: Path) -> Path:
    table = areas.assign(geometry=shapely.to_wkb(shapely.from_wkt(areas["geometry"])))
    pyogrio.write_arrow(
        pa.Table.from_pandas(table), file, geometry_name="geometry", geometry_type="Polygon", crs="EPSG:4326"
    )
    return file


def _write_pings(synthetic: SyntheticCity, file: Path) -> Path:
    from analytics.synthetic.pings import make_pings

    make_pings(synthetic.visits, synthetic.places, np.random.default_rng(synthetic.parameters.seed)).to_parquet(file)
    return file


def _write_truth(synthetic: SyntheticCity, folder: Path) -> list[Path]:
    tables = {
        "people": pd.concat([synthetic.homes, synthetic.communities, synthetic.weights], axis=1).reset_index(),
        "behaviors": synthetic.behaviors.reset_index(),
        "rhythms": synthetic.rhythms.rename(columns=str).reset_index(),
        "coefficients": synthetic.coefficients.reset_index(),
        "gaps": synthetic.gaps,
        "visit_rates": synthetic.visit_rates.reset_index(),
    }
    settings = synthetic.parameters.model_dump() | synthetic.parameters.scale._asdict()
    (folder / "parameters.json").write_text(json.dumps(settings | {"timezone": synthetic.timezone}, indent=2))
    return [
        *(_write_table(table, folder / f"{name}.csv") for name, table in tables.items()),
        folder / "parameters.json",
    ]
