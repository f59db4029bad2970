"""One library as the scorer has learned it: from features and keywords to log odds."""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.context import Context, ContextModel
from retag.methods.learning.habits import Keywords
from retag.methods.learning.network import Networks
from retag.methods.learning.pictures import Pictures, Space
from retag.methods.learning.text import TagNames
from retag.methods.learning.visual import Evidence, VisualModel
from retag.methods.learning.writing import WritingGuard


@dataclass(frozen=True)
class LibraryModel:
    networks: Networks
    space: Space
    visual: VisualModel
    context: ContextModel
    writing: WritingGuard | None

    @classmethod
    def learn(
        cls, networks: Networks, pictures: Pictures, keywords: Keywords, names: TagNames | None
    ) -> tuple["LibraryModel", np.ndarray, Evidence]:
        """Returns the model, the pictures' n×m log odds, and the visual evidence behind them."""
        visual, evidence = VisualModel.learn(pictures, keywords.given, names)
        first = visual.log_odds(networks.visual, evidence, pictures.jobs)
        learned, context = ContextModel.learn(pictures, keywords, visual, evidence, first)
        writing = None
        if visual.text and names and names.writing is not None:
            writing = WritingGuard.learn(names.writing, visual.text, pictures, keywords.given)
        model = cls(networks, pictures.space, visual, learned, writing)
        return model, model._final(pictures, evidence, context), evidence

    def log_odds(self, pictures: Pictures, keywords: Keywords) -> np.ndarray:
        """Returns the n×m log odds of pictures that were not learned from."""
        evidence = self.visual.evidence(pictures)
        first = self.visual.log_odds(self.networks.visual, evidence, pictures.jobs)
        context = self.context.context(pictures, keywords, self.visual, evidence, first)
        return self._final(pictures, evidence, context)

    def _final(self, pictures: Pictures, evidence: Evidence, context: Context) -> np.ndarray:
        log_odds = self.networks.final.of_every_cell(
            lambda own: self.visual.measure(evidence, own) | self.context.measure(context, own),
            evidence.examples.shape,
            pictures.jobs,
        )
        if self.writing and self.visual.text:
            return self.writing.apply(log_odds, self.visual.text, pictures, context.keywords.given)
        return log_odds
