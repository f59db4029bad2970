import pytest

from retag.review.routes.finding import matcher


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("cafe", "Café"),
        ("CAFÉS", "old cafe"),
        ("boxes", "box"),
        ("city", "Cities"),
        ("cities", "city"),
    ],
)
def test_a_search_ignores_accents_and_plurals(word, text):
    assert matcher(word, whole=True)(text) and matcher(word, whole=False)(text)
    assert not matcher(word, whole=True)(f"{text}teria")
