from celery import shared_task


@shared_task
def return_marks(assignment_id: int, submission_id: int | None) -> None:
    from labsite.courses.lti import grades  # It needs the lti extra.

    grades.send(assignment_id, submission_id)
