"""The measurements that set a first, visual opinion against the rest of the library."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from retag.methods.learning.habits import Company, Habits, Keywords
from retag.methods.learning.network import Measurements
from retag.methods.learning.parts import Parts, TagGraphs, find_parts
from retag.methods.learning.pictures import Pictures
from retag.methods.learning.ridge import Probe
from retag.methods.learning.visual import SHARP_PENALTY, Evidence, VisualModel, lead, ridge_of
from retag.system.vectors import recentre


@dataclass(frozen=True)
class Context:
    """Of n pictures. The arrays are n×m."""

    keywords: Keywords
    arrays: Measurements
    is_library: bool
    """Whether these are the pictures that were learned from."""


@dataclass(frozen=True)
class ContextModel:
    habits: Habits
    company: Company
    relearned: Probe
    """Fitted to the probabilities of all pictures, and so also to those that the owner missed."""
    relearned_of_examples: np.ndarray
    mean_beliefs: np.ndarray
    reference_beliefs: np.ndarray
    graphs: TagGraphs | None

    @classmethod
    def learn(
        cls,
        pictures: Pictures,
        keywords: Keywords,
        visual: VisualModel,
        evidence: Evidence,
        log_odds: np.ndarray,
    ) -> tuple["ContextModel", Context]:
        """Takes the visual network's n×m log odds. Returns the model and the library's context."""
        shown, given = expit(log_odds), keywords.given
        habits = Habits.learn(keywords, log_odds, shown)
        beliefs = habits.posterior(keywords, shown)
        probe, relearned = ridge_of(pictures, SHARP_PENALTY).fit(beliefs)
        centroids = (beliefs**2).T @ pictures.rows
        recentre(centroids, 0)
        company = Company.learn(keywords, habits.rate(log_odds), shown, centroids @ centroids.T)
        parts = _parts(pictures, visual, probe, log_odds)
        means = beliefs.mean(0)
        model = cls(
            habits,
            company,
            probe,
            (relearned.sum(0, where=given) + 0.5) / (visual.uses + 1) + means,
            means,
            beliefs[visual.references.pictures].astype(np.float16),
            TagGraphs.of(parts, beliefs) if parts else None,
        )
        return model, model._gather(keywords, evidence, log_odds, relearned, parts, is_library=True)

    def context(
        self,
        pictures: Pictures,
        keywords: Keywords,
        visual: VisualModel,
        evidence: Evidence,
        log_odds: np.ndarray,
    ) -> Context:
        """Returns the context of pictures that were not learned from."""
        parts = _parts(pictures, visual, self.relearned, log_odds) if self.graphs else None
        relearned = self.relearned.scores(pictures.rows)
        return self._gather(keywords, evidence, log_odds, relearned, parts, is_library=False)

    def measure(self, context: Context, block: slice) -> Measurements:
        """Returns, for a block of pictures, the final network's inputs beside the visual ones."""
        seen = {name: array[block] for name, array in context.arrays.items()}
        keywords, shown = context.keywords[block], expit(seen["visual"])
        rate = self.habits.rate(seen["visual"])
        implied = self.habits.implied_share(rate)
        measured = seen | self.habits.of_tags
        measured |= self.company.measure(keywords, shown, context.is_library)
        return measured | {
            "given": keywords.given,
            "shown": shown,
            "visual_lead": lead(seen["visual"]),
            "others_shown": np.log1p(shown.sum(1, keepdims=True) - shown),
            "owner_rate": rate,
            "implied_share": implied,
            "implied_if_not_given": (implied - rate).clip(0) / (np.float32(1.02) - rate),
            "log_owner_miss_rate": np.log(np.float32(1.02) - rate),
            "relearned_lead": lead(seen["relearned"]),
            "relearned_of_examples": self.relearned_of_examples,
            "neighbour_belief_lead": lead(seen["neighbour_belief"]),
        }

    def _gather(
        self,
        keywords: Keywords,
        evidence: Evidence,
        log_odds: np.ndarray,
        relearned: np.ndarray,
        parts: Parts | None,
        is_library: bool,
    ) -> Context:
        neighbour_belief = evidence.neighbours @ self.reference_beliefs.astype(np.float32)
        relearned += self.mean_beliefs
        graph_belief, part_relearned = neighbour_belief, relearned
        if parts and self.graphs:
            graph_belief = self.graphs.smooth(parts, neighbour_belief, is_library)
            part_relearned = relearned.copy()
            part_relearned[np.arange(len(relearned))[:, None], parts.tags] += parts.probe_gains
        arrays = {
            "visual": log_odds,
            "relearned": relearned,
            "part_relearned": part_relearned,
            "neighbour_belief": neighbour_belief,
            "graph_belief": graph_belief,
        }
        return Context(keywords, arrays, is_library)


def _parts(
    pictures: Pictures, visual: VisualModel, probe: Probe, log_odds: np.ndarray
) -> Parts | None:
    if visual.text is None or pictures.windows is None:
        return None
    return find_parts(pictures, visual.text, probe, log_odds, visual.references.axes)
