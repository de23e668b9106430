"""The manual's search, as a visitor uses it."""

from urllib.parse import urlsplit

import lxml.html
import pytest

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


@pytest.fixture
def search(client):
    def search(words):
        response = client.get("/manual/search/", {"q": words})
        assert response.status_code == 200
        return lxml.html.fromstring(response.text).find(".//article")

    return search


def texts(page, path):
    return [" ".join(part.text_content().split()) for part in page.xpath(path)]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("SLM", "SLM"),
        ("What is an emergency stop?", "Emergency stop"),
        ("Gerchberg", "Gerchberg–Saxton (GS)"),
        ("gerchberg-saxton", "Gerchberg–Saxton (GS)"),
        ("ghosts", "Ghost"),
    ],
)
def test_a_word_of_the_glossary_finds_its_meaning_first(search, words, first):
    assert texts(search(words), ".//li/a")[0] == f"Concepts › {first}"


@pytest.mark.parametrize(
    ("words", "heading"),
    [
        ("delete a rig", "Renaming and retiring"),
        ("lost token", "A lost token"),
        ("restore backup", "Restoring a backup"),
        ("sign-in link expired", "Adding people"),
    ],
)
def test_an_operators_trouble_finds_its_remedy_among_the_first_results(search, words, heading):
    assert heading in [link.split(" › ")[-1] for link in texts(search(words), ".//li/a")[:3]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("unifromity", "uniformity"), ("gerch", "gerchberg"), ("emergecny stop", "emergency stop")],
)
def test_a_slip_or_the_start_of_a_word_is_corrected_and_the_page_says_so(search, typed, meant):
    assert texts(search(typed), ".//strong") == [meant]
    assert texts(search(typed), ".//li") == texts(search(meant), ".//li") != []
    assert texts(search(meant), ".//strong") == []


def test_quotation_marks_ask_for_the_words_side_by_side(search):
    assert texts(search("rig twin fitted"), ".//li") != []
    assert texts(search('"rig twin fitted"'), ".//li") == []
    assert "power limit" in texts(search("“power limit”"), ".//mark")


@pytest.mark.parametrize("words", ["4403", "Retry-After", "HOLOLAB_TOKEN"])
def test_numbers_and_names_from_code_lead_to_a_section_that_has_them(search, client, words):
    address = search(words).xpath(".//li/a/@href")[0]
    page = lxml.html.fromstring(client.get(address).text)
    assert words in page.get_element_by_id(urlsplit(address).fragment).text_content()


@pytest.mark.parametrize("words", ["", '"', "\0", "* (", "zzzz NEAR( text:", "<b>qqqq</b>", "qz " * 100])
def test_a_search_that_finds_nothing_says_what_to_try(search, words):
    page = search(words)
    assert page.xpath(".//li | .//b") == []
    assert ("Try fewer words" if words else "Type a few words") in page.text_content()
