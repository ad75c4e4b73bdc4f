"""The plain fit, which knows the printer from its readings alone. One process serves for L*, a* and b*."""

from concurrent.futures import Executor

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array
from lattreg_cli.model import tuning
from lattreg_cli.model.covariance import Parameters, PrinterCovariance, priors
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.estimate import Estimate, Expert, Observations, tabulate
from lattreg_cli.regression.posterior import Posterior

_LIMIT = 4.0  # of the search, in the prior's standard deviations


def plain_posterior(
    covariance: PrinterCovariance, seen: Observations, centre: Array, parameters: Parameters
) -> Posterior:
    return Posterior(covariance.terms(parameters), covariance.noise(parameters) / seen.weight, seen.lab - centre)


def most_likely_parameters(observations: Observations, pool: Executor) -> Parameters:
    """The maximum a posteriori parameters. The search runs over their distances from the prior's mean."""
    centre, prior_of = observations.lab.mean(axis=0), priors()
    parts = observations.blocks(tuning.LIKELIHOOD_BLOCK, tuning.LIKELIHOOD_BLOCKS)
    blocks = [(PrinterCovariance(part.rgb), part) for part in parts]
    mean, spread, step = np.hstack([np.reshape(np.broadcast_arrays(*prior), (3, -1)) for prior in prior_of.values()])
    unit = np.minimum(spread, step)
    ends = np.cumsum([prior.mean.size for prior in prior_of.values()])

    def unpack(steps: Array) -> Parameters:
        pieces = np.split(mean + unit * steps, ends[:-1])
        return {name: piece.reshape(prior_of[name].mean.shape) for name, piece in zip(prior_of, pieces, strict=True)}

    def block_cost(block: tuple[PrinterCovariance, Observations], parameters: Parameters) -> Array:
        posterior = plain_posterior(*block, centre, parameters)
        gradient = block[0].pull_back(parameters, list(posterior.terms), posterior.gradient())
        return np.concatenate([[posterior.cost()], *(gradient[name].ravel() for name in prior_of)])

    def cost(steps: Array) -> tuple[float, Array]:
        parameters, deviation = unpack(steps), steps * unit / spread
        total = np.sum(list(pool.map(lambda block: block_cost(block, parameters), blocks)), axis=0)
        return total[0] + deviation @ deviation / 2, (total[1:] + deviation / spread) * unit

    bounds = np.outer(_LIMIT * spread / unit, [-1, 1])
    options = {"maxfun": tuning.LIKELIHOOD_STEPS, "maxcor": tuning.LIKELIHOOD_STEPS, "ftol": 1e-5}
    found = scipy.optimize.minimize(cost, 0 * mean, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return unpack(found.x)


def plain_estimate(observations: Observations, parameters: Parameters, pool: Executor) -> Estimate:
    centre, at_nodes = observations.lab.mean(axis=0), PrinterCovariance(DEVICE_LATTICE.nodes()).terms(parameters)

    def fit(seen: Observations) -> Expert:
        posterior = plain_posterior(PrinterCovariance(seen.rgb), seen, centre, parameters)
        held_out, variance = posterior.leave_one_out()
        return Expert(
            lambda nodes: centre + posterior.predict([term[nodes] for term in at_nodes]), centre + held_out, variance
        )

    return tabulate(observations, tuning.EXPERT_PATCHES, fit, pool)
