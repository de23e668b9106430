from django.db.models import TextChoices


class Role(TextChoices):
    STUDENT = "student"
    MEMBER = "member"
    INSTRUCTOR = "instructor"
    OPERATOR = "operator"


TEACHING = (Role.INSTRUCTOR, Role.OPERATOR)
