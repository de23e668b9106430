"""What an instructor may want to finish before archiving a course."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from labsite.courses.marks.counts import counts_of
from labsite.courses.marks.gradebook import columns_of
from labsite.courses.models import Course
from labsite.courses.work.board import class_times


def loose_ends(course: Course) -> Iterator[str]:
    assignments = columns_of(course)
    for assignment, counts in zip(assignments, counts_of(assignments), strict=True):
        if assignment.published and (teams := len(counts.open)):
            yield f"{teams} team{pluralize(teams)} can no longer submit “{assignment}”."
        if unmarked := len(counts.to_mark):
            yield f"“{assignment}” has {unmarked} submission{pluralize(unmarked)} still to mark."
        if counts.submitted and not assignment.released:
            yield f"The marks for “{assignment}” are not released, so the students do not see them."
    if booked := class_times(course).count():
        yield f"The class keeps its {booked} booking{pluralize(booked)}. To cancel, use the calendar."
