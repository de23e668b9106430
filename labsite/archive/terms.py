"""What an owner chooses for a run or a collection: a licence, and who is named as its authors."""

import re
from typing import NamedTuple

from hologen.errors import FieldError

MOST_CREATORS = 100
NAMELESS = "Anonymous"
_ORCID = re.compile(r"(?:https?://orcid\.org/)?((?:[0-9]{4}-){3}[0-9]{3}[0-9X])")


class Licence(NamedTuple):
    spdx: str
    name: str
    url: str
    meaning: str


_CC = "https://creativecommons.org"
# By the ids that Zenodo has for them
LICENCES = {
    licence.spdx.lower(): licence
    for licence in (
        Licence(
            "CC-BY-4.0",
            "Creative Commons Attribution 4.0 International",
            f"{_CC}/licenses/by/4.0/legalcode",
            "Any use, if the authors are named",
        ),
        Licence(
            "CC-BY-SA-4.0",
            "Creative Commons Attribution Share Alike 4.0 International",
            f"{_CC}/licenses/by-sa/4.0/legalcode",
            "Any use, if the authors are named and adapted data get the same licence",
        ),
        Licence(
            "CC-BY-NC-4.0",
            "Creative Commons Attribution Non Commercial 4.0 International",
            f"{_CC}/licenses/by-nc/4.0/legalcode",
            "Any use that is not commercial, if the authors are named",
        ),
        Licence(
            "CC0-1.0",
            "Creative Commons Zero v1.0 Universal",
            f"{_CC}/publicdomain/zero/1.0/legalcode",
            "Any use, with no condition",
        ),
    )
}


class Creator(NamedTuple):
    given: str
    family: str
    affiliation: str = ""
    orcid: str = ""

    @property
    def name(self) -> str:
        return f"{self.family}, {self.given}" if self.given else self.family


def given_and_family(name: str) -> tuple[str, str]:
    """Of "Ada Lovelace" or "Lovelace, Ada". A single word is a family name."""
    if "," in name:
        family, _, given = name.partition(",")
    else:
        given, _, family = name.strip().rpartition(" ")
    return given.strip(), family.strip()


def public_name(maker: str) -> str:
    """An account without a name goes by its email address, which is never published."""
    return NAMELESS if "@" in maker else maker


def doubts(creators: str) -> list[str]:
    """A question for each line that looks like a list of people. It may still be one long name."""
    return [
        f"“{each.name}” will be cited as one person, whose family name is “{each.family}”. "
        "If these are several people, press No and write each on a line of their own."
        for each in (creators_of(creators) if creators.strip() else ())
        if re.search(r"[,&]|\band\b", f"{each.given} {each.family}")
        or (" " in each.given and " " in each.family)
    ]


def check(licence: str, creators: str) -> None:
    """Either may be empty."""
    if licence:
        licence_of(licence)
    if creators.strip():
        creators_of(creators)


def licence_of(key: str) -> Licence:
    if key.lower() not in LICENCES:
        raise FieldError("licence", f"must be one of {', '.join(LICENCES)}")
    return LICENCES[key.lower()]


def creators_of(text: str) -> list[Creator]:
    """A line for each, as "Lovelace, Ada; University of London; 0000-0002-1825-0097"."""
    lines = [line for line in text.splitlines() if line.strip()]
    if not 0 < len(lines) <= MOST_CREATORS:
        raise FieldError("creators", f"must name from 1 to {MOST_CREATORS} people, one on each line")
    return [_creator(number, line) for number, line in enumerate(lines, 1)]


def _creator(number: int, line: str) -> Creator:
    name, *more = (" ".join(part.split()) for part in line.split(";"))
    given, family = given_and_family(name)
    if not family or "@" in name or not all(map(str.isprintable, (name, *more))):
        raise FieldError(
            "creators", f": Author {number} is “{name[:60]}”. Write a name, such as “Lovelace, Ada”"
        )
    orcid = ""
    if more and re.match(r"[0-9]{4}-|.*orcid", more[-1], re.IGNORECASE):
        found = _ORCID.fullmatch(written := more.pop())
        if not (found and _adds_up(orcid := found[1])):
            raise FieldError(
                "creators",
                f": Author {number} has the ORCID “{written[:60]}”, which is mistyped. "
                "An ORCID looks like 0000-0002-1825-0097.",
            )
    return Creator(given, family, "; ".join(filter(None, more)), orcid)


def _adds_up(orcid: str) -> bool:
    """Its last digit is a check, by ISO 7064 11-2."""
    digits = ["0123456789X".index(digit) for digit in reversed(orcid.replace("-", ""))]
    return sum(digit * 2**place for place, digit in enumerate(digits)) % 11 == 1
