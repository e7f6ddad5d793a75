"""What each analysis found, in plain words. The sentences rest on the same rows as the figures."""

from collections.abc import Iterable, Iterator
from typing import Any

from analytics.figures.view import View
from analytics.figures.wording import GROUPS, cell, label
from analytics.result import SIGNIFICANCE

LEADING = 3


def of_gaps(view: View) -> Iterator[str]:
    if not view.has("effects") or (tested := view.table("effects").dropna(subset="estimate")).empty:
        yield "No gap could be estimated from these data."
        return
    firm = tested[tested["q"] < SIGNIFICANCE]
    sampled = f", with {tested['people'].max():,.0f} sampled residents," * bool(tested["people"].notna().all())
    compared = f"Comparing like with like among {tested['areas'].max():,.0f} areas{sampled} shows"
    if firm.empty:
        yield f"{compared} no clear gap. That does not rule out gaps too small for these data to show."
        return
    yield (
        f"{compared} a clear gap in {len(firm)} of the {len(tested)} combinations of a feature and an outcome. "
        "Areas are ranked by each feature in five steps."
    )
    clearest = firm.sort_values("p", kind="stable").drop_duplicates("outcome").head(LEADING)
    yield from map(_gap, clearest.itertuples())
    if reversed_signs := firm["reverses"].sum():
        yield f"A plain correlation points the wrong way for {reversed_signs} of the clear gaps."


def _gap(row: Any) -> str:
    is_share = row.outcome.startswith(("share:", "lifestyle:", "visit_reduction"))
    size, *ends = (cell(abs(value) * (100 if is_share else 1)) for value in (row.estimate, row.low, row.high))
    way, (low, high) = ("higher", ends) if row.estimate > 0 else ("lower", ends[::-1])
    return (
        f"{label(row.outcome)}: {size}{' percentage points' * is_share} {way} with each step up in "
        f"{_lower(row.feature)} (95% interval: {low} to {high})."
    )


def of_crane(view: View) -> Iterator[str]:
    if not view.has("proximity"):
        yield "The embeddings were not checked against matching in this run."
    elif (firm := view.table("proximity").query("significant")).empty:
        yield "Matching finds no gap in the kinds of place that areas visit, so the embeddings have none to show."
    else:
        yield (
            f"A second method, which learns from visits to each place, finds the same direction as matching for "
            f"{firm['agrees'].sum()} of {len(firm)} gaps in the kinds of place that areas visit."
        )
        agreed = firm[firm["agrees"]].sort_values("slope", key=abs, ascending=False).drop_duplicates("category")
        for row in agreed.head(LEADING).itertuples():
            way = "larger" if row.slope > 0 else "smaller"
            yield f"By both, a higher {_lower(row.feature)} goes with a {way} part of visits to “{row.category}”."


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
        if len(scores) > 1:
            # Chance differs by method: one large community is shared by most neighbours, and most strangers too.
            low, high = (round(100 * end) for end in (scores["affinity"] - scores["shuffled"]).agg(["min", "max"]))
            yield (
                f"Across the {len(scores)} methods, sharing exceeds chance by {low} to {high} percentage points, "
                f"and clearly so for {(scores['p'] < SIGNIFICANCE).sum()} of them."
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
        first, second = _lower(GROUPS[row.first]), _lower(GROUPS[row.second])
        if row.low <= 0 <= row.high:
            yield f"Sharing is not clearly more or less common in {first} tracts than in {second} ones."
        else:
            way = "more" if row.difference > 0 else "less"
            points = cell(round(100 * abs(row.difference), 1))
            yield f"Sharing is {points} percentage points {way} common in {first} tracts than in {second} ones."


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
