from ninja import Router

from labsite.courses.api import assignments, courses, marks, work

router = Router(tags=["courses"])
for module in (courses, assignments, work, marks):
    router.add_router("", module.router)
