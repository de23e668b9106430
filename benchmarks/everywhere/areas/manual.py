"""The manual. Its pages are found from the routes, and the first request builds it."""

from benchmarks.everywhere.features import request

FEATURES = [request("GET /manual/search/?q=emergncy+stop+of+the+rig", note="with a typing mistake")]
