import pytest

from retag.tags.language import detect_language, english_frequencies, words_of
from retag.tags.spelling import spell_out


@pytest.mark.parametrize(
    ("names", "language"),
    [
        ("pies, kot, zachód słońca, Kraków, bokeh", "pl"),
        ("lumi, koira", "fi"),
        ("Hund, Wald, Urlaub, sunset, beach, street, night", "de"),
        ("Işık, Irmak, Ilık", "tr"),
        ("шума, цвеће, улица, киша, дрво", "sh"),
        ("犬, 桜, 夜景", "ja"),
        ("pies, cakes, tarts", "en"),
        ("dunnock, chiffchaff, siskin, brambling, Turdus merula", "en"),
        ("Ida, Uma, Timo, Sven, Bella, Rex, Olga, Fritz, Pepe", "en"),
        ("2019, 50, -", "en"),
    ],
)
def test_the_language_of_a_library(names, language):
    assert detect_language(names.split(", ")) == language


def test_english_names_in_a_polish_library_stay_english():
    names = ["pies", "Sunset", "rudzik", "long exposure"]
    assert [name.language for name in spell_out(names, "pl")] == ["pl", "en", "pl", "en"]
    assert spell_out(["pies"], "en")[0].language == "en"


def test_frequencies_are_those_that_wordfreq_reports():
    from wordfreq import zipf_frequency

    for word in words_of("Dog, heron_2 (qzxv)"):
        assert english_frequencies().get(word, 0) == pytest.approx(
            zipf_frequency(word, "en"), abs=0.011
        )
