from tests.support.walk import ANYONE

ROUTES = {"GET /manual/": ANYONE, "GET /manual/concepts/": ANYONE, "GET /manual/search/?q=rig": ANYONE}
