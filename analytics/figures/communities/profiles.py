"""Who the communities are.

The size of each community, and the home tracts, kinds of place and places that set it apart from everyone else.
"""

from matplotlib.ticker import MaxNLocator

from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label, place_names

ORDER = 60
LISTED = 3
TRAITS = {"community_categories": "category", "community_places": "place", "community_tracts": "tract"}


def draw(view: View, sheet: Sheet) -> None:
    for method, sizes in view.table("communities").groupby("method", sort=False):
        axes = sheet.panel(label(method), 1.7)
        axes.bar(sizes["community"], sizes["people"])
        axes.set(xlabel="Community", ylabel="People")
        axes.xaxis.set_major_locator(MaxNLocator(9, integer=True))
        profile = sizes.set_index("community")[["people"]]
        for name, trait in TRAITS.items():
            if view.has(name):
                rows = view.table(name).query("method == @method")
                names = place_names(rows, trait) if "name" in rows else rows[trait]
                profile[trait] = names.groupby(rows["community"]).agg(lambda each: "; ".join(each[:LISTED]))
        sheet.table(f"Communities by {label(method)}", profile.reset_index())
