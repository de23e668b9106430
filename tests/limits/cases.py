"""Each limit, with an input of any size and the words of its refusal. benchmarks.limits times these."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from tests.limits import payloads as make
from tests.limits.attempts import an_hour_in
from tests.limits.payloads import as_json, listed

MB = 2**20
REQUESTS_PER_MINUTE = 600  # The benchmark's lab allows this many.


@dataclass(frozen=True)
class Case:
    name: str
    limit: int
    far: int  # 0 where nothing gets past the first refusal
    make: Callable  # a size to an input
    send: Callable  # a `Visitor` and that input to an `Answer`
    refusal: str


def design(visitor, body):
    return visitor.post("designs", body)


def check(visitor, target):
    return visitor.post("drafts/check", b'{"rig":%d,"target":%b}' % (visitor.rig, target))


def preview(visitor, target):
    return visitor.post("drafts/previews/a", b'{"rig":%d,"target":%b}' % (visitor.rig, target))


def read(name):
    return lambda visitor, data: visitor.upload("drafts/read", name, data)


def archive(visitor, data):
    return visitor.upload("archives", "a.eln", data)


def roster(visitor, data):
    return visitor.upload(f"courses/{visitor.course}/roster", "a.csv", data, preview=True)


def handout(visitor, text):
    return visitor.post(f"courses/{visitor.course}/handout", as_json(markdown=text))


def ordering(path, field):
    return lambda visitor, value: visitor.post(
        path, as_json(design=visitor.design, rig=visitor.rig, **{field: value})
    )


def series(visitor, days):
    times = an_hour_in(days=2)
    until = date.fromisoformat(times["start"][:10]) + timedelta(days=days - 1)
    repeat = {"every": "day", "until": str(until), "time_zone": "UTC"}
    return visitor.post("bookings", as_json(rig=visitor.rig, repeat=repeat, **times))


def asking(path, name):
    return lambda visitor, value: visitor.request("GET", path, params={name: value})


def console(visitor, messages):
    return visitor.say(f"rigs/{visitor.rig}/console", messages)


def watcher(visitor, messages):
    return visitor.say(f"runs/{visitor.run}", messages)


def command(line, name):
    return lambda visitor, data: visitor.command(line, name, data)


def queue(visitor, n):
    """Runs for a booking of tomorrow, so that none of them ends."""
    order = as_json(design=visitor.design, rig=visitor.rig, method="superposition", booking=visitor.booking)
    return first_refusal(visitor.post("runs", order) for _ in range(n))


def hurry(visitor, n):
    """Twice as many, as the count starts afresh with each minute."""
    return first_refusal(visitor.request("GET", "me") for _ in range(2 * n))


def first_refusal(answers):
    for answer in answers:
        if answer.outcome != "accepted":
            break
    return answer


convert = command("hologen convert a.csv -o out.json", "a.csv")
optics = command("hologen solve target.json --optics a.toml -o out.png", "a.toml")
rig_file = command("hardware check a.toml", "a.toml")

# These are accepted up to the limit.
SOUND = [
    Case("Spots", 100_000, 399_000, make.spots, design, "It may have at most 100,000"),
    Case("Planes", 100_000, 2_000_000, make.planes, design, "at most 100,000|400,000 objects"),
    Case("Dark regions", 1000, 100_000, make.dark_regions, design, "at most 1,000"),
    Case("A picture's side", 1024, 40_000, make.picture, design, "A side may have at most 1024"),
    Case("A target's name", 200, 30 * MB, make.named, design, "200 characters"),
    Case("A request's body", 32 * MB, 256 * MB, b'{"planes":[]}'.ljust, design, "may have at most 32 MB"),
    Case("Spots in a table", 100_000, 1_000_000, make.table, read("a.csv"), "the 100,000 spots"),
    Case("Spots in a .npy", 100_000, 10_000_000, make.npy, read("a.npy"), "the 100,000 spots"),
    Case("A table's rows", 2**20, 30_000_000, lambda n: b"1,2,3" + b"\n" * n, read("a.csv"), "1,048,576"),
    Case("A row's length", 10_000, 30 * MB, make.wide_table, read("a.csv"), "10,000 characters"),
    Case("A stack's pages", 1000, 50_000, make.pages, read("a.tif"), "more than 1,000 pages"),
    Case("A page's side", 1024, 40_000, make.png, read("a.png"), "A side may have at most 1,024"),
    Case("A file, by command (MB)", 64, 256, make.padded_table, convert, "larger than 64 MB"),
    Case("A roster's students", 1000, 130_000, make.roster, roster, "1,000"),
    Case("A handout of brackets", 50_000, 1_000_000, lambda n: "[" * n, handout, "50,?000 characters"),
    Case("A handout of table cells", 50_000, 1_000_000, make.sparse_table, handout, "50,?000 characters"),
    Case("Items of a list", 1000, 10**18, str, asking("designs", "limit"), "at most 1,000"),
    Case("A search", 200, 60_000, lambda n: "a" * n, asking("search", "q"), "200 characters"),
]
# These are tried only past the limit: below it they have other faults, or start long jobs.
UNSOUND = [
    Case("Spots of a preview", 20_000, 100_000, make.spots, preview, "up to 20,000 spots"),
    Case("JSON values, as a target", 1_500_000, 16_000_000, lambda n: listed(b"0", n), design, "1,500,000"),
    Case("JSON values, in a call", 1_500_000, 10_000_000, lambda n: listed(b"[]", n), check, "1,500,000"),
    Case("JSON depth, as a target", 201, 700_000, make.nested, design, "recursion limit"),
    Case("JSON depth, in a call", 201, 700_000, make.nested, check, "recursion limit"),
    Case("Unknown fields", 20_000, 1_490_000, make.unknown_fields, design, "unknown or faulty"),
    Case("A .mat, unpacked (MB)", 64, 2048, make.swelling_mat, read("a.mat"), "more than 64 MB"),
    Case("A .mat's cells (millions)", 64, 2000, make.hollow_mat, read("a.mat"), "512 MB of memory"),
    Case("An optics file", 8192, 30 * MB, make.long_key, optics, "larger than 8 KB"),
    Case("The SLM's side", 8192, 10**12, lambda n: b"width=%d" % n, optics, "at most 8,192"),
    Case("A rig file", 16_000, 30 * MB, make.long_key, rig_file, "16,000 bytes"),
    Case("An archive, unpacked (MB)", 256, 10**6, make.swelling_zip, archive, "at most 256 MB"),
    Case("A roster's size", 2 * MB, 30 * MB, lambda n: b"a" * n, roster, "may have at most 2 MB"),
    Case("Rounds of feedback", 30, 10**12, int, ordering("runs", "feedback"), "at most 30"),
    Case("Runs of a sweep", 36, 1_000_000, lambda n: list(range(n)), ordering("sweeps", "seeds"), "36"),
    Case("Bookings of a series", 100, 2_000_000, int, series, "at most 100 bookings"),
    Case("A watcher's message", 1024, 100 * MB, lambda n: [bytes(n)], watcher, "1009|Cut off"),
    Case("A console's command without control", 4096, 31 * MB, lambda n: [bytes(n)], console, "1009|Cut off"),
]
CHEAP = SOUND + UNSOUND
COSTLY = [
    Case("An archive's entries", 100_000, 400_000, make.empty_entries, archive, "100,000|more than 16 MB"),
    Case("A console's rate", 200, 100_000, lambda n: ['{"type":"seen"}'] * 2 * n, console, "1008"),
]
# Each try of these takes a new person, who is left at the limit.
FILLING = [
    Case("Requests a minute", REQUESTS_PER_MINUTE, 0, int, hurry, "600 requests a minute"),
    Case("Unfinished runs", 200, 0, int, queue, "200 unfinished runs"),
]
