"""A first look: the three studies on a synthetic city, with what they find beside what was planted."""

from itertools import chain, count
from pathlib import Path

import pandas as pd

import analytics
from analytics.access.outcomes import FREQUENCY
from analytics.communities.agreement import nmi
from analytics.lifestyles.behaviors import match_behaviors
from analytics.synthetic.city import SyntheticCity
from analytics.synthetic.files import came_from
from analytics.synthetic.gaps import ALL
from graphstore.city import City
from graphstore.errors import InputError
from graphstore.progress import say
from graphstore.store import Store

REPORT = Path("demo-report.html")
WALKS = 10
"""A quarter of the default, which is plenty for communities this clear."""
REMARKS = {"reversed": "the correlation has the wrong sign", "zero": "a correlation, but no gap"}
NEXT = """\
Try next
  Ask the graph a question      urbangraph query largest_gaps --city {city}
  List the other questions      urbangraph query
  Look at the graph             urbangraph db browser
  Embed areas and places        urbangraph crane --city {city} --source patterns
  Try another method            urbangraph communities --city {city} --method leiden
  Choose how many behaviours    urbangraph lifestyles --city {city} --k 6 --max-rank 9 --name ranks
  See what input files hold     urbangraph synth city --seed {seed}"""


def run_demo(store: Store, seed: int, name: str = "demo") -> str:
    """Load the city of this seed, study it, write its report into the working folder, and return what to print."""
    truth = analytics.make_city(seed=seed)
    free = _free_name(store, name, truth)
    if free != name:
        say(f"The city {name} holds other data and stays as it is. This one is called {free}.")
    say(f"1/5 Loading a synthetic city of {len(truth.homes):,} people and {len(truth.areas):,} block groups")
    city = analytics.load_city(store, free, truth)
    say("2/5 Estimating accessibility gaps")
    findings = [_gaps(city, truth)]
    say("3/5 Finding communities (the first run also compiles the kernels, and keeps them)")
    findings.append(_communities(city, truth))
    say("4/5 Finding lifestyles")
    findings.append(_lifestyles(city, truth))
    say("5/5 Writing the report")
    return "\n" + "\n\n".join([*findings, NEXT.format(city=free, seed=seed), _report(city)])


def _free_name(store: Store, name: str, truth: SyntheticCity) -> str:
    """The first of name, name_2, … that is new, or that an earlier demo filled with this same city."""
    taken, names = store.cities(), chain([name], (f"{name}_{number}" for number in count(2)))
    return next(each for each in names if each not in taken or came_from(store.city(each), truth))


def _gaps(city: City, truth: SyntheticCity) -> str:
    effects = analytics.find_gaps(city, source="patterns").effects
    found = effects[effects["outcome"] == FREQUENCY].merge(truth.gaps[truth.gaps["category"] == ALL], on="feature")
    table = {
        "feature": found["feature"],
        "planted": found["effect"].round().astype(int),
        "found": found["estimate"].round().astype(int),
        "95% interval": [f"{low:.0f} to {high:.0f}" for low, high in found[["low", "high"]].to_numpy()],
        "raw correlation": found["correlation"],
        "": found["kind"].map(REMARKS),
    }
    return _section("Accessibility gaps: visits per 100 residents, for each quintile of a feature", table)


def _communities(city: City, truth: SyntheticCity) -> str:
    planted = truth.communities
    found = analytics.find_communities(city, k=planted.nunique(), walks=WALKS, without_homes=False)
    affinity = found.affinity.iloc[0]
    table = {
        "people grouped by": ["where they go (DeepWalk)", "their home tract"],
        "agreement with the planted groups (NMI)": [
            nmi(labels, planted) for labels in (found.labels["deepwalk"], city.people()["tract"].dropna())
        ],
    }
    return (
        f"{_section(f'Communities: {planted.nunique()} groups of people who share places', table)}\n"
        f"  Two neighbours share a community {affinity['affinity']:.0%} of the time; by chance, "
        f"{affinity['shuffled']:.0%}."
    )


def _lifestyles(city: City, truth: SyntheticCity) -> str:
    found = analytics.find_lifestyles(city, k=len(truth.behaviors), outcome=list(truth.coefficients))
    pairs = match_behaviors(found.model.category_shares, truth.behaviors)
    table = {
        "found": pairs["behavior"],
        "planted around": pairs["match"],
        "cosine": pairs["cosine"],
        "mean weight": found.behaviors["mean_weight"],
        "planted weight": pairs["match"].map(truth.weights.mean()),
    }
    return _section(f"Lifestyles: {len(pairs)} behaviours that people's visits are mixed from", table)


def _report(city: City) -> str:
    try:
        return f"The report, with maps and figures: {analytics.write_report(city, REPORT).resolve()}"
    except InputError as error:
        return f"There is no report. {error} `urbangraph report --city {city.name} --out FILE.html` writes one."


def _section(title: str, columns: dict[str, object]) -> str:
    table = pd.DataFrame(columns).to_string(index=False, float_format="{:.2f}".format, na_rep="")
    return "\n".join([title, *(f"  {line}".rstrip() for line in table.splitlines())])
