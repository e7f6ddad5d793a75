"""Each community's lifestyle.

The mean weight of each behaviour among a community's people, for up to twenty communities of the first method.
"""

from matplotlib.colors import Normalize

from analytics.communities.profiles import lifestyle_profiles
from analytics.export.privacy import too_few
from analytics.export.runs import named
from analytics.figures.marks import heatmap
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label, numbered

ORDER = 70
MAX_COMMUNITIES = 20


def draw(view: View, sheet: Sheet) -> None:
    method = view.table("methods")["method"].iloc[0]
    for run in view.graph.runs.values():
        if run.analysis != "lifestyles" or not view.graph.find(run.id, "User", key := named(run, "lifestyle")):
            continue
        rows = lifestyle_profiles(view.graph.city, named(view.run, method), key)
        if len(rows := rows[~too_few(rows["people"])]):
            grid = rows.pivot_table("weight", "behavior", "community", sort=False).iloc[:, :MAX_COMMUNITIES]
            title = f"Communities by {label(method)}" + ", with stale lifestyles" * run.stale
            heatmap(sheet, title, grid.rename(index=numbered(grid.index)), Normalize(0), "Mean weight, by community")
