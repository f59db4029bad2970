"""The probability that a name is of each kind, from the name alone.

The text model compares it with the lexicon's examples. The gazetteer and telling words then have
their say, and they are all that there is for a backbone that reads no text.
"""

import re

import numpy as np
from scipy.special import softmax

from retag.methods.meanings.kinds import kind_chances
from retag.tags import lexicon
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.spelling import Spelling
from retag.tags.vectors import read_meaning, translation_weights
from retag.types import KINDS

CLASSES = (*KINDS, "quality", "judgement")
"""What a name is taken for. Here a `subject` is a thing, and a `quality` any other subject."""
THING, QUALITY, JUDGEMENT = map(CLASSES.index, ("subject", "quality", "judgement"))
UNREAD_SUBJECT = 1.9
"""Where no model reads names, the log odds that one is a subject, against each other kind."""
MARKED, SENTENCE = 3.0, 2.0
"""The log odds that a telling word adds to its kind, and that three or more words run together
add to a group."""
CODE, FEW_CODES = 2.0, 0.2
"""The log odds that a code such as `d750` gains as equipment, if less than this share of the names
are codes. A library that is full of them has aircraft, or numbered classes."""
TRANSLATES = 2.0
"""The log odds that a foreign name gains as a thing, and loses as a judgement, for translating a
common subject."""
NEUTRAL = 0.9
"""The everyday words of a phrasebook are all things, so a foreign word that the model does not
know would be read as one. It is moved this share of the way back to the middle of all kinds."""

_CODE = re.compile(r"[a-z]{1,2}-?\d{2,4}[a-z]?|\d{1,4}d", re.IGNORECASE)


def classify_names(library: Library) -> tuple[np.ndarray, bool]:
    """Returns the m×c probabilities of the `CLASSES`, and whether a model read the names."""
    if (examples := library.read(list(lexicon.kinds()))) is not None:
        log_odds = _read_by_model(library, examples)
    else:
        log_odds = np.zeros((len(library.spellings), len(CLASSES)))
        log_odds[:, THING], log_odds[:, [QUALITY, JUDGEMENT]] = UNREAD_SUBJECT, -np.inf
    log_odds[:, CLASSES.index("place")] += library.fame
    is_code = np.array([bool(_CODE.fullmatch(own.text)) for own in library.spellings], bool)
    if is_code.sum() < max(FEW_CODES * len(is_code), 3):
        log_odds[is_code, CLASSES.index("equipment")] += CODE
    for own, spelling in zip(log_odds, library.spellings, strict=True):
        for kind in _marked_kinds(spelling):
            own[CLASSES.index(kind)] += MARKED
        if spelling.is_run_together and len(spelling.words) >= 3:
            own[CLASSES.index("group")] += SENTENCE
    probabilities = softmax(log_odds, axis=1)
    if examples is None:
        probabilities[log_odds.argmax(1) == THING] = np.eye(len(CLASSES))[THING]
    return probabilities, examples is not None


def _marked_kinds(spelling: Spelling) -> set[str]:
    """Return the kinds of the name's telling words.

    A make also counts before a model, as in `leicam6`.
    """
    markers, text = lexicon.markers(), spelling.text.lower()
    words = set(spelling.words if len(spelling.words) > 1 else ())
    if any(map(str.isdigit, text)):
        words |= {
            word for word in markers if text.startswith(word) and markers[word] == "equipment"
        }
    return {markers[word] for word in words if word in markers}


def _read_by_model(library: Library, examples: np.ndarray) -> np.ndarray:
    """Return m×c log probabilities.

    A name that is run together or foreign has a second reading, with its spaces or in its
    language's sentences, and the two count equally.
    """

    def read(texts: list[str]) -> np.ndarray:
        vectors = library.read(texts)
        assert vectors is not None
        return vectors

    spellings, language = library.spellings, library.language
    classes = [CLASSES.index(kind) for kind in lexicon.kinds().values()]
    foreign = [tag for tag, own in enumerate(spellings) if own.language != ENGLISH]
    joined = [
        t for t, own in enumerate(spellings) if own.is_run_together and own.language == ENGLISH
    ]
    readings = [
        read([own.text for own in spellings] + [" ".join(spellings[tag].words) for tag in joined])
    ]
    translates = np.zeros(len(foreign))
    if foreign:
        bias = NEUTRAL * (read(lexicon.phrasebooks()[ENGLISH].words).mean(0) - examples.mean(0))
        meant = read_meaning(library.read, language, [spellings[tag].text for tag in foreign])
        subjects = read([subject.name for subject in lexicon.subjects()])
        translates = translation_weights(meant - subjects.mean(0), subjects - subjects.mean(0))
        readings.append(meant - bias)
    chances = kind_chances(np.vstack(readings), examples, np.array(classes))
    first, second = np.split(np.log(chances), [len(spellings)])
    first[joined + foreign] = (first[joined + foreign] + second) / 2
    first[foreign, THING] += TRANSLATES * translates
    first[foreign, JUDGEMENT] -= TRANSLATES * translates
    return first
