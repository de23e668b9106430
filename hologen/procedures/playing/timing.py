"""What every played sequence reports: its film, and how well the rig kept time."""

from collections.abc import Sequence

import numpy as np

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.playback import Playback
from hologen.procedures.playing.film import Filming
from hologen.procedures.procedure import Result, Taken
from hologen.procedures.summary import FILM_FILE, Curve, Film, Summary, figures

_SLOW = 1.05


def table(bench: Bench, **columns: Sequence[float] | np.ndarray) -> bytes:
    """A CSV file of numbers by `frame`, with empty cells for NaN."""
    columns["simulated_rig"] = np.full(len(columns["frame"]), bench.simulated)
    rows = np.column_stack(list(columns.values())).tolist()
    lines = (",".join("" if value != value else f"{value:.10g}" for value in row) for row in rows)
    return "".join(f"{line}\n" for line in (",".join(columns), *lines)).encode()


def picture_times_ms(taken: Taken, patterns: Sequence[int]) -> np.ndarray:
    """As the rig stamped them, or else as they were planned."""
    assert taken.playback
    if taken.playback.taken_ms:
        return np.array(taken.playback.taken_ms)
    due_ms = np.cumsum([0, *taken.playback.dwell_ms])
    return due_ms[list(patterns)] + (taken.frames[0].capture.settle_ms or 0)


def result_of(taken: Taken, filming: Filming, traps: dict[str, np.ndarray] | None = None) -> Result:
    """`traps` has, by name, the power in percent in each picture."""
    playback, chosen = taken.playback, filming.chosen
    assert playback
    png, layout = filming.sheet()
    times_ms = picture_times_ms(taken, filming.patterns)
    film = Film(
        **layout,
        caption=f"{len(chosen):,} pictures of {len(playback.dwell_ms):,} frames.",
        time_ms=times_ms[chosen].round(2).tolist(),
        frames=[filming.patterns[k] + 1 for k in chosen],
        traps={
            name: [None if np.isnan(value) else round(value, 1) for value in percent[chosen].tolist()]
            for name, percent in (traps or {}).items()
        },
    )
    rows = figures(
        frames=("Frames", len(playback.dwell_ms), ""),
        pictures=("Pictures", len(filming.patterns), ""),
        exposure_ms=("Exposure", filming.exposure_ms, "ms"),
    )
    summary = Summary(figures=rows, films=(film,), warnings=tuple(_of_pictures(taken, filming)))
    if not playback.shown_ms:
        summary += Summary(findings=("The frames were shown one by one, and not played on a rig's clock.",))
        return Result(summary, files={FILM_FILE: png})
    taken_ms = np.full(len(playback.dwell_ms), np.nan)
    taken_ms[filming.patterns] = times_ms
    stamps = table(
        filming.setup.bench,
        frame=np.arange(len(taken_ms)) + 1,
        dwell_ms=playback.dwell_ms,
        shown_ms=playback.shown_ms,
        late=playback.late,
        picture_ms=taken_ms,
    )
    return Result(summary + _of_stamps(playback), files={FILM_FILE: png, "frames.csv": stamps})


def _of_pictures(taken: Taken, filming: Filming) -> list[str]:
    warnings = []
    if missed := taken.notes["pictures"] - len(filming.patterns):
        warnings.append(
            f"The camera was too slow for {missed:,} of the {taken.notes['pictures']:,} pictures. The "
            "frames did not wait for it. For evenly spaced pictures, raise “Take a picture of every n-th "
            "frame”."
        )
    assert taken.playback
    ends_ms = (taken.frames[0].capture.settle_ms or 0) + filming.exposure_ms
    dwell_ms = taken.playback.dwell_ms[:-1]  # The last frame stays until its picture is taken.
    if blurred := sum(dwell_ms[k] < ends_ms for k in filming.patterns if k < len(dwell_ms)):
        warnings.append(
            f"The next frame came during the exposure of {blurred:,} of the pictures, so they show that "
            "frame too. Shorten the exposure or the pictures' delay."
        )
    if filming.fullness == 1:
        warnings.append(
            "Some pixels are saturated, so the brightest light is not measured. Use a shorter exposure."
        )
    if filming.fullness < 0.05:
        warnings.append("The pictures are almost dark. Check the exposure, the laser and the shutter.")
    return warnings


def _of_stamps(playback: Playback) -> Summary:
    count, late, asked_ms = len(playback.dwell_ms), np.flatnonzero(playback.late), sum(playback.dwell_ms[:-1])
    took_ms, warnings = max(playback.shown_ms[-1], 1e-3), []
    if late.size:
        worst = late[playback.delays_ms[late].argmax()]
        warnings.append(
            f"{late.size:,} of the {count:,} frames came late. The longest delay was "
            f"{playback.delays_ms[worst]:,.1f} ms, at frame {worst + 1:,}. No frame was left out."
        )
    if took_ms > _SLOW * asked_ms + 1:
        warnings.append(
            f"The rig took {took_ms:,.0f} ms to reach the last frame, instead of {asked_ms:,.0f} ms. An "
            "SLM cannot change more often than it refreshes."
        )
    curve = Curve(
        title="Time on the SLM",
        x_label="Frame",
        y_label="ms",
        x=list(range(1, count)),
        series={
            "asked for": list(playback.dwell_ms[:-1]),
            "measured": np.diff(playback.shown_ms).round(3).tolist(),
        },
        caption="The time from each frame's time stamp to that of the next frame.",
    )
    rows = figures(
        late_frames=("Late frames", late.size, ""),
        frames_per_s=("Frame rate", 1e3 * (count - 1) / took_ms, "per s"),
    )
    return Summary(figures=rows, curves=(curve,), warnings=tuple(warnings))
