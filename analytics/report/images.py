"""A panel as an image inside the page."""

from base64 import b64encode
from io import BytesIO

from matplotlib.layout_engine import TightLayoutEngine

from analytics.figures.sheet import Panel

RASTER_DPI = 220


def data_uri(panel: Panel) -> str:
    """SVG, whose text stays sharp in print, or WebP for a map. As an `img`, neither can run or fetch anything."""
    figure, file = panel.axes.get_figure(root=True), BytesIO()
    assert figure
    for axis in (panel.axes.xaxis, panel.axes.yaxis):
        if not axis.get_label_text():
            # To place a label, even an empty one, matplotlib measures every tick again at each pass.
            axis.set_label_coords(0.5, 0.5)
    # A figure that owned the engine would be drawn twice.
    TightLayoutEngine(pad=0.4).execute(figure)
    if panel.raster:
        figure.savefig(file, format="webp", dpi=RASTER_DPI, pil_kwargs={"quality": 85, "method": 1})
    else:
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return f"data:image/{'webp' if panel.raster else 'svg+xml'};base64,{b64encode(file.getvalue()).decode()}"
