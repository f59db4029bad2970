"""One library as the scorer has learned it: from features and keywords to log odds."""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.context import Context, ContextModel
from retag.methods.learning.habits import Keywords
from retag.methods.learning.network import Scorer
from retag.methods.learning.pictures import Pictures, Space
from retag.methods.learning.text import TagNames
from retag.methods.learning.visual import Evidence, VisualModel


@dataclass(frozen=True)
class LibraryModel:
    scorer: Scorer
    space: Space
    visual: VisualModel
    context: ContextModel

    @classmethod
    def learn(
        cls, scorer: Scorer, pictures: Pictures, keywords: Keywords, names: TagNames | None
    ) -> tuple["LibraryModel", np.ndarray, Evidence]:
        """Returns the model, the pictures' n×m log odds, and the visual evidence behind them."""
        visual, evidence = VisualModel.learn(pictures, keywords.given, names)
        first = visual.log_odds(scorer.visual, evidence, pictures.jobs)
        learned, context = ContextModel.learn(pictures, keywords, visual, evidence, first)
        model = cls(scorer, pictures.space, visual, learned)
        return model, model._final(evidence, context, pictures.jobs), evidence

    def log_odds(self, pictures: Pictures, keywords: Keywords) -> np.ndarray:
        """Returns the n×m log odds of pictures that were not learned from."""
        evidence = self.visual.evidence(pictures)
        first = self.visual.log_odds(self.scorer.visual, evidence, pictures.jobs)
        context = self.context.context(pictures, keywords, self.visual, evidence, first)
        return self._final(evidence, context, pictures.jobs)

    def _final(self, evidence: Evidence, context: Context, jobs: int) -> np.ndarray:
        return self.scorer.final.of_every_cell(
            lambda own: self.visual.measure(evidence, own) | self.context.measure(context, own),
            evidence.examples.shape,
            jobs,
        )
