"""Move two planes of spots apart, and plot how much of each shows in the other.

HOLOLAB_URL=... HOLOLAB_TOKEN=... python spacing_sweep.py [--spacings-um 200 400 800] [-o crosstalk.png]
"""

import argparse

from matplotlib.figure import Figure

from hololab_client import Lab, LabError


def two_planes(spacing_um: float) -> dict:
    """A square of spots in one plane, and a diamond in the other."""
    square = [(x, y) for x in (-100, 100) for y in (-100, 100)]
    diamond = [(-140, 0), (140, 0), (0, -140), (0, 140)]
    planes = [
        {"z_um": z_um, "spots": [{"x_um": x, "y_um": y} for x, y in spots]}
        for z_um, spots in ((-spacing_um / 2, square), (spacing_um / 2, diamond))
    ]
    return {"version": 1, "name": f"Two planes, {spacing_um:g} µm apart", "planes": planes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--spacings-um", type=float, nargs="+", default=[250, 500, 1000, 2000, 4000])
    parser.add_argument("--rig", help="its name, if the lab has several")
    parser.add_argument("-o", "--output", default="crosstalk.png")
    options = parser.parse_args()

    lab = Lab()
    runs = [lab.submit(two_planes(spacing_um), options.rig) for spacing_um in options.spacings_um]
    reports = [run.wait().report() for run in runs]

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for source in ("predicted", "measured"):
        axes.loglog(
            options.spacings_um, [report[source]["crosstalk"] for report in reports], "o-", label=source
        )
    title = "Simulated rig" if reports[0]["simulated"] else ""
    axes.set(xlabel="Plane spacing (µm)", ylabel="Crosstalk", title=title)
    axes.legend()
    figure.savefig(options.output)
    for spacing_um, report in zip(options.spacings_um, reports, strict=True):
        print(spacing_um, report["measured"]["crosstalk"])


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        raise SystemExit(str(error)) from None
