from tests.support.walk import ANYONE, NOBODY, SIGNED_IN

ROUTES = {
    "GET /": SIGNED_IN,
    "GET /api/v1/": NOBODY,
    "GET /api/v1/openapi.json": ANYONE,
    "GET /api/nothing": NOBODY,
    "WS /ws/nothing": NOBODY,
}
