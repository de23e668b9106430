"""The limit on the rate of requests, which stops a runaway script and nothing else."""

import re
import threading
from collections import Counter
from time import time

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from labsite.accounts.auth.tokens import user_of_request

# A runaway script must not keep its owner from stopping the rig.
EMERGENCY_STOP = re.compile(r"/api/v1/rigs/\d+/stop")


class Throttle(MiddlewareMixin):
    """Counts by person, since a class shares one address. Each process counts alone, so it needs no Redis."""

    lock = threading.Lock()
    minute = 0
    counts: Counter[object]

    def count(self, caller: object, minute: int) -> int:
        with self.lock:
            if minute != self.minute:
                self.minute, self.counts = minute, Counter()
            self.counts[caller] += 1
            return self.counts[caller]

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        person = (user_of_request(request) or request.user).pk
        if person and EMERGENCY_STOP.fullmatch(request.path):
            return None
        caller = person or request.META.get("REMOTE_ADDR")
        minute, second = divmod(int(time()), 60)
        if self.count(caller, minute) <= settings.REQUESTS_PER_MINUTE:
            return None
        detail = f"The limit is {settings.REQUESTS_PER_MINUTE:,} requests a minute. Wait {60 - second} s."
        response: HttpResponse = JsonResponse({"detail": detail}, status=429)
        if not request.path.startswith("/api/"):
            response = render(request, "429.html", status=429)
        response["Retry-After"] = str(60 - second)
        return response
