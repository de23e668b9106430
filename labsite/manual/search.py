"""Finds sections of the manual, in a full-text index that SQLite keeps beside the built pages."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlencode

INDEX = "search.sqlite3"
MOST_RESULTS, LONGEST_QUERY = 30, 200
WORD = re.compile(r"[^\W_]+")
# A question has these, and the section that answers it need not.
FILLERS = {"a", "an", "and", "are", "can", "do", "does", "how", "i", "is", "my", "the", "to", "what", "why"}
MARK = "\x02"
# A word counts most in a heading.
BEST = f"""
    SELECT name, anchor, page, heading, snippet(sections, 4, '{MARK}', '{MARK}', '…', 36)
    FROM sections(?) ORDER BY bm25(sections, 0, 0, 2, 10, 1) LIMIT {MOST_RESULTS}
"""


@dataclass(frozen=True)
class Result:
    address: str
    page: str
    heading: str
    excerpt: list[str]  # Every second piece is a word that was found.


@dataclass(frozen=True)
class Answer:
    results: list[Result]
    corrected: str = ""  # The words that were searched for, if those that were typed found nothing


def write_index(site: Path) -> None:
    with closing(sqlite3.connect(site / INDEX)) as index, index:
        index.execute(
            "CREATE VIRTUAL TABLE sections USING "
            "fts5(name UNINDEXED, anchor UNINDEXED, page, heading, text, tokenize = 'porter unicode61')"
        )
        for file in sorted(site.glob("**/index.json")):
            passages = json.loads(file.read_bytes())["passages"]
            index.executemany(
                "INSERT INTO sections VALUES (:name, :anchor, :page, :heading, :text)", passages
            )


def search(site: Path, query: str) -> Answer:
    with closing(sqlite3.connect(site / INDEX)) as index:
        query = query[:LONGEST_QUERY].lower()
        if results := _find(index, query):
            return Answer(results)
        texts = index.execute("SELECT heading || ' ' || text FROM sections")
        known = {word for (text,) in texts for word in WORD.findall(text.lower())}
        corrected = WORD.sub(lambda word: _nearest(word[0], known), query)
        results = _find(index, corrected)
        return Answer(results, corrected if results else "")


def _nearest(word: str, known: set[str]) -> str:
    """The word that this one is the start of, or is a slip of the pen for."""
    if word in known or word.isdigit():
        return word
    longer = sorted(
        (other for other in known if other.startswith(word)), key=lambda other: (len(other), other)
    )
    return (longer or get_close_matches(word, known, 1, cutoff=0.8) or [word])[0]


def _find(index: sqlite3.Connection, query: str) -> list[Result]:
    """Sections with all the words. Those that have them side by side count twice, and so come first."""
    pieces = (" ".join(WORD.findall(piece)) for piece in re.findall(r'["“][^"”]*["”]|\S+', query))
    if not (phrases := list(filter(None, pieces))):
        return []
    needed = " AND ".join(
        f'"{each}"' for each in [each for each in phrases if each not in FILLERS] or phrases
    )
    results = []
    for name, anchor, page, heading, text in index.execute(BEST, [f'"{" ".join(phrases)}" OR ({needed})']):
        excerpt = text.split(MARK)
        found = {word for word in WORD.findall(" ".join(excerpt[1::2]).lower()) if len(word) > 2} - FILLERS
        marks = urlencode({"highlight": " ".join(sorted(found))})
        results.append(Result(f"/manual/{name}?{marks}#{anchor}", page, heading, excerpt))
    return results
