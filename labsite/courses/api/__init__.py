from ninja import Router

from labsite.courses.api import assignments, courses, gradebook, marks, platforms, work

router = Router(tags=["courses"])
for module in (courses, assignments, work, marks, gradebook, platforms):
    router.add_router("", module.router)
