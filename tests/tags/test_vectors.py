import zlib

import numpy as np

from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.spelling import spell_out
from retag.tags.vectors import read_names


def direction(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=256) / 16


def read(texts):
    """A model to which `pies` is a dog only in a Polish sentence, and all Polish lies far off."""
    english, polish = (lexicon.phrasebooks()[code] for code in ("en", "pl"))
    meant = dict(zip(polish.words, english.words, strict=True)) | {"pies": "dog", "kos": "ouzel"}

    def one(text):
        for sentence in (*polish.sentences, *english.sentences[::-1]):
            before, after = sentence.split("{}")
            if text.startswith(before) and text.endswith(after):
                word = text.removeprefix(before).removesuffix(after)
                if sentence in polish.sentences:
                    return direction(meant[word]) + 2 * direction("Polish")
                return direction(word)
        raise AssertionError(text)

    return np.float32([one(text) for text in texts])


def test_a_name_is_read_as_its_english_translation_is():
    def pictured(names, language):
        return unit_rows(read_names(read, spell_out(names, language))[0].pictured)

    polish, english = pictured(["pies", "kos", "sunset"], "pl"), ["dog", "ouzel", "sunset"]
    assert ((polish * pictured(english, "en")).sum(1) > 0.95).all()
    assert abs(pictured(["pies"], "en")[0] @ polish[0]) < 0.3


def test_a_starter_subject_stays_english():
    assert [name.language for name in spell_out(["barn", "hund"], "sv")] == ["sv", "sv"]
    assert [name.language for name in spell_out(["barn", "hund"], "sv", {"barn"})] == ["en", "sv"]
