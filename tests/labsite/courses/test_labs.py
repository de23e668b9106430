"""The shipped labs on the reference bench, for which they are written.

A wrong answer needs no run of its own, since it is held against the figures of every run that was made.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pytest

from hardware.rigfile import REFERENCE
from hardware.simulator.bench import SimulatedBench
from hologen.target import Target
from labsite.courses.labs import LABS
from labsite.courses.work.criteria import judge
from labsite.designs.models import Design
from labsite.designs.versions import save_version
from labsite.rigs.control import issue_token
from labsite.rigs.practice import practice_rig
from labsite.runs.models import Run
from tests.support.apps.courses import Classroom
from tests.support.phases import upload
from tests.support.rigs import HandRig

# By lab and question: the right answer from the handout's formulas, then those of usual mistakes.
FIELD_UM = 0.532 * 88_000 / 8
BLUR_PERCENT_UM2 = 100 * 107 * 88_000**2 / (0.75 * 15_360 * 8_640)
CORNER_RAD = np.pi * 3000 * (7680**2 + 4320**2) / (0.532 * 88_000**2)
ANSWERS = {
    "gratings": {1: (FIELD_UM / 8, 292.6, 365.75), 2: (FIELD_UM / 8 - FIELD_UM / 12, 142.6, FIELD_UM / 4)},
    "depth": {1: (88**2 / 1.6, -1936, -4840)},
    "weighting": {1: (1 - 3 / 5, 0.25, 0.6, 2 / 3), 2: (9**0.5, 9, 1 / 3), 3: (2**2, 2, 2**0.5, 1)},
    "crosstalk": {
        1: (BLUR_PERCENT_UM2 / 400**2, 21, 10.5, 3.9),
        2: ((BLUR_PERCENT_UM2 / 2.5) ** 0.5, 1680, 832, 500),
    },
    "network": {
        1: ((0.9**2 + 1.2**2) ** 0.5, 2.1, 0.9, 1.2),
        2: ((0.3**2 + 1.2**2) ** 0.5, 1.5, 0.5, 0.3),
        3: (1 / 1.25, 1.25, 0.75, 1.25**-0.5),
    },
    "algorithm": {1: (FIELD_UM / 1920, FIELD_UM / 1080, 8), 2: (CORNER_RAD, 2 * CORNER_RAD, 4 * CORNER_RAD)},
}
# By lab and part: what theory says of the solution's measured figures, and within what share of it.
THEORY = {
    ("gratings", 1): {"radius_um": (FIELD_UM / 8, 0.001), "period_px": (8, 0.001)},
    ("gratings", 2): {"spacing_um": (FIELD_UM / 24, 0.002), "ghost_percent": (100 / 9, 0.15)},
    ("depth", 1): {
        "focus_z_um": (88**2 / 1.6, 0.002),
        # The beam's dim rim and the camera's pixels lengthen it, as the lab's question says.
        "focus_length_um": (7.1 * 0.532 * 88_000**2 / np.hypot(15_360**2, 8_640**2), 0.35),
    },
    ("depth", 2): {"plane_spacing_um": (88**2 * 0.5, 0.001), "planes": (3, 0)},
    ("weighting", 2): {"spots": (20, 0), "spacing_um": (150, 0.002), "power_ratio": (1, 0.08)},
    ("weighting", 3): {"relative_power.2": (1.5**2, 0.04), "relative_power.3": (2**2, 0.04)},
    ("crosstalk", 1): {"crosstalk_percent": (BLUR_PERCENT_UM2 / 400**2, 1 / 3)},
    ("network", 2): {"spots": (12, 0), "power_ratio": (1, 0.08)},
    ("algorithm", 1): {"spots": (49, 0), "spacing_um": (FIELD_UM / 60, 0.003)},
    ("algorithm", 2): {"power_ratio": (2, 0.06)},
}


def row_of(*powers):
    return Target.from_rows([(x, 300, 0, power) for x, power in zip((200, 370, 600), powers, strict=True)])


def at_depths(slug, number, *depths_um):
    planes = zip(LABS[slug].parts[number - 1].starter.planes, depths_um, strict=True)
    return Target(planes=tuple(plane.model_copy(update={"z_um": z_um}) for plane, z_um in planes))


def as_levels(phase):
    return (np.round(phase * 128 / np.pi) % 256).astype(np.uint8)


def lattice(passes=30, sign=1):
    """A student's GS by FFT. The lattice's step of 97.53 µm makes a phase that repeats every 60 pixels."""
    amplitude = np.zeros((60, 60))
    amplitude[2:9, 2:9] = 1
    angles = 2 * np.pi * np.random.default_rng(0).random(amplitude.shape)
    for _ in range(passes + 1):
        phase = np.angle(np.fft.ifft2(amplitude * np.exp(1j * angles)))
        angles = np.angle(np.fft.fft2(np.exp(1j * phase)))
    return np.tile(as_levels(sign * phase), (18, 32))


def two_planes(exponent=0.5):
    """A student's weighted GS by the handout's sums, with amplitudes that are the powers to an exponent."""
    spots = LABS["algorithm"].parts[1].starter.spots

    def waves(pixels, lateral_um):
        at_um = (np.arange(pixels)[:, None] - (pixels - 1) / 2) * 8
        turns = (at_um * lateral_um + spots.z_um * at_um**2 / (2 * 88_000)) / (0.532 * 88_000)
        return np.exp(2j * np.pi * turns).astype(np.complex64)

    across, down, wanted = waves(1920, spots.x_um), waves(1080, spots.y_um), spots.power**exponent
    weights, angles = wanted.copy(), np.arange(8.0) ** 2
    for _ in range(8):
        field = (down * (weights * np.exp(1j * angles)).astype(np.complex64)) @ across.T
        at_spots = ((field / abs(field)) @ across.conj() * down.conj()).sum(axis=0)
        angles, relative = np.angle(at_spots), abs(at_spots) / wanted
        weights *= relative.mean() / relative
    return as_levels(np.angle(field))


# By lab and part, what makes the phase that a good student uploads.
OWN_PHASES = {("algorithm", 1): lattice, ("algorithm", 2): two_planes}
# By lab: a part, and how its run differs from the solution's. No target is the untouched starter.
WRONG_RUNS = {
    "gratings": [
        (1, {"target": None}),
        (1, {"target": Target.from_rows([(365.75, 0, 0)])}),  # Moved to fit a wrong answer.
        (2, {"target": None}),
        (2, {"target": Target.from_rows([(731.5, 0, 0), (975.3, 0, 0)])}),  # A coarser one goes further.
    ],
    "depth": [
        (1, {"target": None}),
        (2, {"target": None}),
        (2, {"target": at_depths("depth", 2, 0, 0, 3872)}),
    ],
    "weighting": [
        (2, {"method": "gs"}),
        (3, {"target": row_of(4, 1, 1)}),
        (3, {"target": row_of(1, 1.5, 2)}),
        (3, {"target": row_of(1, 2.5, 4)}),
    ],
    "crosstalk": [
        (1, {"target": None}),
        (2, {"target": None}),
        (2, {"target": None, "exposure_ms": 0.002}),  # Too dim to see the stray light.
        (2, {"target": at_depths("crosstalk", 2, 2000, 6000)}),
    ],
    "network": [(3, {"feedback": 0})],
    "algorithm": [
        (1, {"phase": partial(lattice, passes=0)}),  # Only the gratings added up.
        (1, {"phase": partial(lattice, sign=-1)}),  # The two transforms exchanged.
        (2, {"phase": partial(two_planes, exponent=1)}),  # Powers taken for amplitudes.
    ],
}


@pytest.fixture(scope="module")
def reference_bench():
    return SimulatedBench.from_file(REFERENCE)


@dataclass
class Sitting:
    room: Classroom
    slug: str
    path: str

    def attempt(self, student, number, **changes):
        part = LABS[self.slug].parts[number - 1]
        body = {"rig": self.room.hand.rig.pk, **dict(part.solution), **changes}
        design = Design.objects.get(pk=student.api(f"POST {self.path}/parts/{number}/design")["id"])
        save_version(design, student.user, body.pop("target") or part.starter, design.version_number)
        if part.own_phase:
            phase = body.pop("phase", OWN_PHASES[self.slug, number])()
            body |= {"upload": upload(student.user, self.room.hand.rig, phase).pk, "method": "my GS"}
        run = Run.objects.get(pk=student.api(f"POST {self.path}/parts/{number}/runs", body)["id"])
        assert self.room.hand.finish(run).state == "done"
        return run

    def student(self, login, choice):
        student = self.room.enrol(login)
        answers = {number: f"{values[choice]:.4g}" for number, values in ANSWERS[self.slug].items()}
        student.api(f"PATCH {self.path}/work", {"answers": answers})
        return student


def answer_sheets(slug):
    """Every way to mix right and wrong answers. The first is all right."""
    numbers = list(map(str, ANSWERS[slug]))
    return [dict(zip(numbers, values, strict=True)) for values in product(*ANSWERS[slug].values())]


def passes(part, run, answers):
    return [verdict for verdict in judge(part, run.attempt.figures, answers) if verdict.passed]


@pytest.mark.parametrize("slug", LABS)
def test_in_a_shipped_lab_right_physics_earns_all_points_and_wrong_physics_none(
    transactional_db, reference_bench, slug
):
    room, lab = Classroom.new(HandRig(practice_rig(), reference_bench)), LABS[slug]
    issue_token(room.hand.rig)
    room.hand.connect()
    path = f"assignments/{room.teacher.api(f'POST courses/{room.course.pk}/labs', {'lab': slug})['id']}"
    room.teacher.api(f"PATCH {path}", {"published": True})
    sitting, (right, *wrong) = Sitting(room, slug, path), answer_sheets(slug)
    for number, answer in right.items():
        assert float(lab.questions[int(number) - 1].solution) == pytest.approx(answer, rel=0.005)

    ada = sitting.student("ada", 0)
    solved = [sitting.attempt(ada, number) for number in range(1, len(lab.parts) + 1)]
    for number, run in enumerate(solved, 1):
        for key, (value, share) in THEORY.get((slug, number), {}).items():
            assert run.attempt.figures[key] == pytest.approx(value, rel=share), (number, key)
    submitted = ada.api(f"POST {path}/submission", {"runs": [run.pk for run in solved]})
    assert [each for run in submitted["runs"] for each in run["verdicts"] if not each["passed"]] == []
    mark = {"question_points": dict(enumerate((asked.points for asked in lab.questions), 1))}
    assert room.teacher.api(f"PUT submissions/{submitted['id']}/mark", mark)["mark"]["total"] == 10
    for (part, run), answers in product(zip(lab.parts, solved, strict=True), wrong):
        if any(answers[str(number)] != right[str(number)] for number in part.predictions):
            assert passes(part, run, answers) == []

    bob, chosen = sitting.student("bob", 1), {}
    for number, changes in WRONG_RUNS[slug]:
        run = sitting.attempt(bob, number, **changes)
        chosen.setdefault(number, run.pk)
        for answers in (right, *wrong):
            assert passes(lab.parts[number - 1], run, answers) == []
    assert bob.api(f"POST {path}/submission", {"runs": [*chosen.values()]})["automatic_points"] == 0


@pytest.mark.parametrize("slug", LABS)
def test_no_part_of_a_shipped_lab_gives_its_points_for_pressing_run(slug):
    for part in LABS[slug].parts:
        assert part.all_or_nothing
        assert part.predictions or part.solution.target.planes != part.starter.planes
