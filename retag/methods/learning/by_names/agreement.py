"""Whether the owner's examples bear out a tag's name, and what follows where they do not."""

from typing import NamedTuple

import numpy as np

from retag.methods.learning.examples import across_occasions, medians, skills
from retag.methods.learning.ridge import Fit, Ridge
from retag.methods.learning.standing import Finding

USUAL_LOOKS = 2.5
"""How like the others the median example usually is, in standard deviations."""
LEAST_READING, LEAST_STANDOUT = 2.2, 1.2
"""A name agrees if its reading on the median example is this high, or is so many standard
deviations above its mean reading."""
DISAGREES, ENOUGH_TO_DISAGREE = -0.9, 5
ENOUGH, OCCASIONS, CONSISTENT, OFTEN = 8, 3, 0.9, 0.25
"""Examples teach a tag whose name means nothing if there are `ENOUGH`, from several `OCCASIONS`,
their AUC is `CONSISTENT`, and the owner tagged `OFTEN` of the photos that are as typical."""


class Agreement(NamedTuple):
    """What the examples of t tags say."""

    uses: np.ndarray
    looks: Fit
    """The likeness to them, in standard deviations."""
    typical: np.ndarray
    """That of the median example."""
    name: np.ndarray
    """0 if the name is read in them, and lower the less it is."""
    teach: np.ndarray
    """Whether they are enough to teach the tag by themselves."""
    one_outing: np.ndarray
    show_people: np.ndarray

    def findings(self, kinds: np.ndarray, grounds: np.ndarray) -> list[Finding]:
        subject, ruled, guessed = kinds == "subject", grounds == "owner", grounds == "guess"
        unread = subject & (self.name < DISAGREES) & (self.uses >= ENOUGH_TO_DISAGREE)
        # A person's name on photos that show no people is a pet's, or a boat's.
        unsure = guessed | (grounds == "name") & np.isin(kinds, ("person", "other"))
        jargon = np.where(subject, self.name < DISAGREES / 2, unsure) & self.teach
        return [
            (jargon & self.show_people & ~ruled, "person", "faces"),
            (jargon | unread & ruled, "subject", "examples"),
            ((unread | ~subject & guessed) & self.one_outing, "event", "occasion"),
            (unread, "subject", "disagrees"),
            (subject & (self.uses > 0), "subject", "name and examples"),
            (subject, "subject", "name"),
        ]


def consult(
    ridge: Ridge,
    readings: np.ndarray,
    tagged: np.ndarray,
    occasions: np.ndarray,
    people: np.ndarray,
) -> Agreement:
    """From the t×b readings and examples; and each burst's occasion, and if it shows people."""
    uses, plain = tagged.sum(1), ridge.fit(tagged.astype(np.float32))
    outings, across = across_occasions(ridge, plain.held_out, tagged, occasions)
    looks = plain * (1 / (plain.held_out.std(1) + 1e-9))
    typical = medians(looks.held_out, tagged, USUAL_LOOKS)
    reading = medians(readings, tagged, LEAST_READING)
    standout = (reading - readings.mean(1)) / (readings.std(1) + 1e-9)
    name = np.maximum(reading - LEAST_READING, standout - LEAST_STANDOUT).clip(None, 0)
    skill = np.where(np.isnan(across), skills(looks.held_out, tagged), across)
    teach = (uses >= ENOUGH) & (outings >= OCCASIONS) & (skill > CONSISTENT)
    teach &= uses / 2 >= OFTEN * (looks.held_out >= typical[:, None]).sum(1)
    one_outing, show_people = (outings == 1) & (uses > 2), (tagged & people).sum(1) > uses / 2
    return Agreement(uses, looks, typical, name, teach, one_outing, show_people)
