"""The categories of place, in themes that share a time of day."""

import numpy as np
import pandas as pd

MALL = "Shopping Mall"
HOME = "Home (private)"

# Peak hour, share of visits at the weekend, typical minutes, and categories with their NAICS codes.
THEMES = (
    (7, 0.20, 55, {"Gym": 713940, "Yoga Studio": 713940, "Swimming Pool": 713940, "Climbing Gym": 713940,
                   "Juice Bar": 722515, "Sporting Goods Store": 451110}),
    (10, 0.60, 70, {"Park": 712190, "Golf Course": 713910, "Marina": 713930, "Zoo": 712130,
                    "Bike Shop": 451110, "Garden Center": 444220}),
    (22, 0.50, 80, {"Bar": 722410, "Nightclub": 722410, "Music Venue": 711310, "Bowling Alley": 713950,
                    "Liquor Store": 445310, "Pizzeria": 722513}),
    (19, 0.40, 60, {"Sushi Restaurant": 722511, "Steakhouse": 722511, "Bistro": 722511, "Taqueria": 722513,
                    "Noodle House": 722511, "Ice Cream Parlor": 722515}),
    (14, 0.08, 75, {"School": 611110, "Language School": 611630, "Music School": 611610, "Day Care": 624410,
                    "Toy Store": 451120, "Playground": 713990}),
    (13, 0.10, 75, {"University": 611310, "Community College": 611210, "Library": 519120, "Bookstore": 451211,
                    "Copy Shop": 561439, "Sandwich Shop": 722513}),
    (16, 0.55, 35, {MALL: 531120, "Department Store": 452210, "Clothing Store": 448140, "Shoe Store": 448210,
                    "Electronics Store": 443142, "Furniture Store": 442110}),
    (15, 0.45, 80, {"Museum": 712110, "Theater": 711110, "Cinema": 512131, "Art Gallery": 453920,
                    "Historic Site": 712120, "Tea House": 722515}),
    (10, 0.10, 45, {"Doctor's Office": 621111, "Dentist": 621210, "Hospital": 622110, "Physical Therapist": 621340,
                    "Nursing Home": 623110, "Pharmacy": 446110}),
    (11, 0.70, 50, {"Church": 813110, "Community Center": 624120, "Hair Salon": 812112, "Florist": 453110,
                    "Diner": 722511, "Farmers Market": 445230}),
    (18, 0.30, 18, {"Supermarket": 445110, "Convenience Store": 445120, "Laundromat": 812310, "Bank": 522110,
                    "Post Office": 491110, "Bakery": 311811}),
    (8, 0.12, 15, {"Gas Station": 447110, "Auto Repair Shop": 811111, "Hardware Store": 444130, "Car Wash": 811192,
                   "Fast Food Restaurant": 722513, "Coffee Shop": 722515}),
)  # fmt: skip
STAPLES = ("Park", "Pizzeria", "Sandwich Shop", MALL, "Pharmacy", "Supermarket", "Gas Station")
"""Where everybody goes now and then."""


def make_catalog(categories: int) -> pd.DataFrame:
    """One row per category, theme by theme. Once the names run out they come again with a number."""
    named = pd.DataFrame(
        [(name, str(naics), *habit) for *habit, members in THEMES for name, naics in members.items()],
        columns=["category", "naics", "peak_hour", "weekend", "minutes"],
    )
    catalog = named.iloc[np.arange(categories) * len(named) // categories].reset_index(drop=True)
    copy = catalog.groupby("category").cumcount() + 1
    return catalog.assign(category=catalog["category"].where(copy == 1, catalog["category"] + " " + copy.astype(str)))
