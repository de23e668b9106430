from tests.support.walk import ANYONE, NOBODY, OPERATOR, SIGNED_IN

ROUTES = {
    "GET /": SIGNED_IN,
    "GET /health/live": ANYONE,
    "GET /health/ready": ANYONE,
    "GET /metrics": OPERATOR,
    "GET /api/v1/": NOBODY,
    "GET /api/v1/openapi.json": ANYONE,
    "GET /api/v1/docs": ANYONE,
    "GET /api/nothing": NOBODY,
    "WS /ws/nothing": NOBODY,
}
