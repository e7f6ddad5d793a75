"""What each analysis found, in plain words. The sentences rest on the same rows as the figures."""

from collections.abc import Iterable, Iterator
from typing import Any

from analytics.figures.gaps.effects import SIGNIFICANCE
from analytics.figures.view import View
from analytics.figures.wording import cell, label

LEADING = 3


def of_gaps(view: View) -> Iterator[str]:
    if not view.has("effects") or (tested := view.table("effects").dropna(subset="estimate")).empty:
        yield "No gap could be estimated from these data."
        return
    firm = tested[tested["q"] < SIGNIFICANCE]
    yield (
        f"Comparing like areas with like shows a clear gap in {len(firm) or 'none'} of the {len(tested)} "
        "combinations of a feature and an outcome."
    )
    clearest = firm.sort_values("p", kind="stable").drop_duplicates("outcome").head(LEADING)
    yield from map(_gap, clearest.itertuples())
    if reversed_signs := firm["reverses"].sum():
        yield f"A plain correlation points the wrong way for {reversed_signs} of the clear gaps."


def _gap(row: Any) -> str:
    scale, unit = (100, " percentage points") if row.outcome.startswith(("share:", "visit_reduction")) else (1, "")
    low, high = sorted(abs(scale * end) for end in (row.low, row.high))
    return (
        f"“{label(row.outcome)}” is {cell(abs(scale * row.estimate))}{unit} "
        f"{'higher' if row.estimate > 0 else 'lower'} in areas that rank one fifth higher by {_lower(row.feature)} "
        f"(95% interval: {cell(low)} to {cell(high)})."
    )


def of_crane(view: View) -> Iterator[str]:
    if not view.has("proximity"):
        yield "The embeddings were not checked against matching in this run."
    elif (firm := view.table("proximity").query("significant")).empty:
        yield "Matching finds no gap in the kinds of place that areas visit, so the embeddings have none to show."
    else:
        yield (
            f"The embeddings give the same direction as matching for {firm['agrees'].sum()} of the {len(firm)} gaps "
            "in the kinds of place that areas visit."
        )


def of_communities(view: View) -> Iterator[str]:
    if not view.has("methods"):
        yield "Too few people have a community for any result to be shown."
        return
    first = view.table("methods").iloc[0]
    yield f"{first['people']:,} people fall into {first['communities']} communities by {label(first['method'])}."
    if view.has("affinity") and len(scores := view.table("affinity").query("network == 'all'")):
        row = scores.iloc[0]
        verdict = "more often than" if row["p"] < SIGNIFICANCE else "not clearly more often than"
        yield (
            f"By {label(row['method'])}, two neighbours share a community {row['affinity']:.0%} of the time, {verdict} "
            f"by chance ({row['shuffled']:.0%}). This rests on {row['people']:,} people in "
            f"{row['tracts']:,} {'tract' if row['tracts'] == 1 else 'tracts'}."
        )
        yield from _contrasts(view, row["method"])
    else:
        yield "Too few homes are known to tell whether neighbours share a community."


def _contrasts(view: View, method: str) -> Iterator[str]:
    rows = view.table("contrasts").query("estimable") if view.has("contrasts") else None
    if rows is None or rows.empty:
        yield "Too few tracts have enough sampled residents to compare them by race or poverty."
        return
    for row in rows[rows["method"] == method].itertuples():
        first, second = _lower(row.first), _lower(row.second)
        if row.low <= 0 <= row.high:
            yield f"In this, {first} and {second} tracts do not clearly differ."
        else:
            way = "more" if row.difference > 0 else "less"
            points = cell(round(100 * abs(row.difference), 1))
            yield f"It is {points} percentage points {way} likely in {first} tracts than in {second} ones."


def of_lifestyles(view: View) -> Iterator[str]:
    if not view.has("city_weights"):
        yield "Too few people have a lifestyle for any result to be shown."
        return
    weights = view.table("city_weights")
    leading = (f"“{row.behavior}” ({row.mean:.0%})" for row in weights.nlargest(LEADING, "mean").itertuples())
    yield (
        f"The lives of {weights['people'].max():,} people are mixes of {len(weights)} behaviours. "
        f"The commonest are {_listed(leading)}."
    )
    means = view.table("measures").set_index("measure")["mean"]
    if {"integration", "integration_shuffled"} <= set(means.index):
        yield (
            f"On a scale from 0 to 1, people meet other incomes at {means['integration']:.2f}. "
            f"If income had no bearing on where they go, it would be {means['integration_shuffled']:.2f}."
        )
    if view.has("variance"):
        explained = view.table("variance").pivot_table("r2_cv", "outcome", "model").clip(lower=0)
        explained = explained.reindex(columns=["demographics", "both"]).dropna()
        if len(gain := (explained["both"] - explained["demographics"]).loc[lambda gain: gain >= 0.01]):
            best = explained.loc[gain.idxmax()]
            yield (
                f"Lifestyles add most to explaining {_lower(best.name)}: from {best['demographics']:.0%} of its "
                f"variation by demographics alone to {best['both']:.0%}."
            )


def _lower(name: object) -> str:
    text = label(name)
    return text[:1].lower() + text[1:]


def _listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return " and ".join(filter(None, [", ".join(others), last]))
