"""Each tract's largest community.

Communities are found from where people go, without knowing where they live. They are numbered from the largest, for
each method apart. A grey tract has too few sampled residents in any one community.
"""

from matplotlib.patches import Patch

from analytics.figures.maps import MAP_HEIGHT_IN, map_panel, paint, require_maps
from analytics.figures.marks import LEGEND_ROW_IN, legend
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY, MUTED
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 30
HATCHES = ("", "/////", ".....")
LOOKS = [{"facecolor": color, "hatch": hatch, "edgecolor": "white"} for hatch in HATCHES for color in MUTED]


def draw(view: View, sheet: Sheet) -> None:
    graph = view.graph
    for method in view.table("methods")["method"]:
        largest = graph.largest_communities(view.run, method).clip(upper=len(LOOKS))
        tracts = graph.areas("tract").join(largest, how="inner").dropna(subset="latitude")
        if tracts.empty:
            continue
        height_in = MAP_HEIGHT_IN + LEGEND_ROW_IN * (tracts["community"].nunique() // len(MUTED))
        axes, handles = map_panel(sheet, label(method), graph, height_in), []
        for community, own in tracts.groupby("community"):
            look, name = (LOOKS[community], community) if community < len(LOOKS) else ({"facecolor": GREY}, "Other")
            paint(axes, own, **look)
            handles.append(Patch(label=str(name), **look))
        legend(axes, handles, len(MUTED), below_in=0.05)
    require_maps(sheet)
