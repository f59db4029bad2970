"""What a tag's name alone says of its kind: by its meaning to the text model, and by its form."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from retag.keywords import branch_kind, fold
from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.fitted import Measurements
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.markers import listed_kind
from retag.tags.spelling import YEAR, Spelling
from retag.tags.vectors import TextReader, read_in, translation_weights
from retag.types import KINDS

CLASSES = (*KINDS, "landmark")
"""What the classifier tells apart. A `landmark` is a subject of which there is only one."""
EXAMPLES = (*CLASSES, "quality", "judgement")
"""The sections of the lexicon's examples. A `quality` is a subject that is no thing."""
THING, PLACE, EVENT, QUALITY, JUDGEMENT = map(
    EXAMPLES.index, ("subject", "place", "event", "quality", "judgement")
)
REACH, PENALTY, SHARPNESS = 2.0, 0.1, 8.0
"""Of the kernel ridge regression on those examples; chosen by leaving out each in turn."""
TRANSLATES = 2.0
"""The log odds that a foreign name gains as a thing, and loses as a judgement, for translating a
common subject."""
NEUTRAL = 0.9
"""The everyday words of a phrasebook are all things, so a foreign word that the model does not
know would be read as one. It is moved this share of the way back to the middle of all kinds."""


def votes(kinds: Iterable[str | None]) -> np.ndarray:
    """Return a row for each kind, with 1 in its column of the `CLASSES`."""
    named = ["subject" if kind == "quality" else str(kind) for kind in kinds]
    return np.equal.outer(np.array(named, str), CLASSES).astype(float)


def measure_spelling(library: Library) -> Measurements:
    """Return what can be told of the names without a model."""
    names = library.spellings
    forms = {
        "bias": [True] * len(names),
        "fame": library.fame,
        "rare namesake": [
            bool(places) * max(1 - name.frequency / 4, 0)
            for name, places in zip(names, library.namesakes, strict=True)
        ],
        "year": [bool(name.words and YEAR.search(name.text)) for name in names],
        "run together": [name.is_run_together * (len(name.words) - 1) for name in names],
        "no word": [bool(name.words) and not name.frequencies for name in names],
    }
    # A form says the less, the more of the library's names have it.
    digits = np.array([any(map(str.isdigit, name.text)) for name in names])
    capitals = np.array([name.text[:1].isupper() for name in names])
    forms["digits"] = digits * (1 - digits.sum() / (len(names) + 1))
    forms["capital"] = capitals - capitals.sum() / max(len(names), 1)
    return {form: np.array(values, float)[:, None] for form, values in forms.items()} | {
        "listed": votes(map(_listed_kind, names)),
        "telling word": votes(map(_telling_kind, names)),
    }


def read_kinds(library: Library, read: TextReader) -> tuple[np.ndarray, np.ndarray]:
    """Return the m×c probabilities of the `CLASSES`, and those of a judgement of people.

    A name that is run together or foreign has a second reading, with its spaces or in its
    language's sentences, and the two count equally.
    """
    names, examples = library.spellings, read(list(lexicon.kinds()))
    texts = [YEAR.sub("", name.text).strip(" -") if name.words else name.text for name in names]
    foreign = [tag for tag, name in enumerate(names) if name.language != ENGLISH]
    joined = [
        t for t, name in enumerate(names) if name.is_run_together and name.language == ENGLISH
    ]
    readings = [read(texts + [" ".join(names[tag].words) for tag in joined])]
    translates = np.zeros(len(foreign))
    if foreign:
        bias = NEUTRAL * (read(lexicon.phrasebooks()[ENGLISH].words).mean(0) - examples.mean(0))
        meant = read_in(read, library.language, [texts[tag] for tag in foreign])[0]
        subjects = read([subject.name for subject in lexicon.subjects()])
        translates = translation_weights(meant - subjects.mean(0), subjects - subjects.mean(0))
        readings.append(meant - bias)
    sections = np.array([EXAMPLES.index(kind) for kind in lexicon.kinds().values()])
    first, second = np.split(resemblance(np.vstack(readings), examples, sections), [len(names)])
    first[joined + foreign] = (first[joined + foreign] + second) / 2
    first[foreign, THING] += TRANSLATES * translates
    first[foreign, JUDGEMENT] -= TRANSLATES * translates
    chances = softmax(first, axis=1)
    chances[:, THING] += chances[:, QUALITY]
    dated = np.array([text != name.text for text, name in zip(texts, names, strict=True)], bool)
    chances[dated, EVENT] += chances[dated, PLACE]  # a place with a year is a trip
    chances[dated, PLACE] = 0
    return chances[:, : len(CLASSES)], chances[:, JUDGEMENT]


def resemblance(names: np.ndarray, examples: np.ndarray, sections: np.ndarray) -> np.ndarray:
    """Return m×k log odds for the m×d `names`. `sections` numbers that of each of the examples."""
    centre = examples.mean(0)
    known, targets = unit_rows(examples - centre), np.eye(sections.max() + 1)[sections]

    def kernel(rows: np.ndarray) -> np.ndarray:
        return np.exp(REACH * (rows @ known.T - 1))

    crowding = np.sqrt(targets.sum(0))[sections]  # many examples do not make a kind likelier
    penalties = PENALTY * crowding * (1 / crowding).mean()
    factor = cho_factor(kernel(known) + np.diag(penalties))
    weights = cho_solve(factor, targets - 1 / targets.shape[1])
    return SHARPNESS * kernel(unit_rows(names - centre)) @ weights


def _listed_kind(name: Spelling) -> str | None:
    kind = listed_kind(name.text)
    if not kind and branch_kind([name.text]) not in (None, "subject", "person"):
        return "group"  # such as `locations`, which an export has left behind
    # The lexicon is mostly English, and `most` or `time` mean other things in other languages.
    return None if kind == "other" and name.language != ENGLISH else kind


def _telling_kind(name: Spelling) -> str | None:
    """Return the kind of a telling word in a longer name. A make may lead one, as in `leicam6`."""
    markers, text = lexicon.kinds_in("markers"), fold(name.text)
    words = list(name.words) if len(name.words) > 1 or YEAR.search(text) else []
    if any(map(str.isdigit, text)):
        words += [
            word for word in markers if text.startswith(word) and markers[word] == "equipment"
        ]
    return next(filter(None, map(markers.get, words)), None)
