"""What the guided fits share. They are sums of effects, in which L*, a* and b* move together as an ink moves them."""

from abc import ABC, abstractmethod
from concurrent.futures import Executor

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.model import tuning
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.estimate import Estimate, Expert, Observations, tabulate
from lattreg_cli.model.guide import Guidance, Guide
from lattreg_cli.regression.components import Effects, EffectsPosterior, Likelihood, most_likely_sizes


class GuidedFit(ABC):
    def __init__(self, guide: Guide) -> None:
        self.guide = guide

    @abstractmethod
    def prior(self) -> tuple[Array, Array]:
        """The effects' log sizes are `mean + spread @ u`, with u standard normal. This gives `mean` and `spread`."""

    @abstractmethod
    def mean(self, at: Guidance) -> Array: ...

    @abstractmethod
    def effects(self, at: Guidance) -> Effects:
        """In the order of the prior."""

    def most_likely_sizes(self, observations: Observations) -> tuple[Array, float]:
        """The effects' log sizes, and their cost, which is lower for a guide that explains the readings better."""
        is_small = len(observations) <= tuning.GUIDED_WHOLE
        parts = [observations] if is_small else observations.blocks(tuning.GUIDED_BLOCK, tuning.GUIDED_BLOCKS)
        blocks = [Likelihood(*self._evidence(part)) for part in parts]
        return most_likely_sizes(blocks, *self.prior(), tuning.GUIDED_STEPS)

    def posterior(self, observations: Observations, log_sizes: Array) -> EffectsPosterior:
        effects, weight, departures = self._evidence(observations)
        return EffectsPosterior(effects, log_sizes, weight, departures)

    def estimate(self, observations: Observations, log_sizes: Array, pool: Executor) -> Estimate:
        rgb = DEVICE_LATTICE.nodes()

        def fit(seen: Observations) -> Expert:
            posterior = self.posterior(seen, log_sizes)
            held_out, variance = posterior.leave_one_out()

            def at_nodes(nodes: Indices) -> Array:
                at = self.guide.at_nodes(rgb[nodes], nodes)
                return self.mean(at) + posterior.predict(self.effects(at))

            return Expert(at_nodes, held_out + seen.lab - posterior.y, variance)

        return tabulate(observations, tuning.GUIDED_EXPERT_PATCHES, fit, pool)

    def _evidence(self, observations: Observations) -> tuple[Effects, Array, Array]:
        at = self.guide.at(observations.rgb)
        return self.effects(at), observations.weight, observations.lab - self.mean(at)


def ink_slopes(at: Guidance) -> Array:
    """How each ink moves the colour, scaled down towards no ink and full ink, where its amount can hardly vary."""
    freedom = (1.02 - at.rgb) ** tuning.INK_FADE["none"] * (at.rgb + 0.05) ** tuning.INK_FADE["full"]
    return at.slopes * freedom[:, None]


def lab_axes(at: Guidance) -> Array:
    """The loading of an effect that moves L*, a* and b* independently."""
    return np.broadcast_to(np.eye(3), (len(at.rgb), 3, 3))
