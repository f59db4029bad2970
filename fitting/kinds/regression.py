"""Log-linear models, by penalised maximum likelihood."""

import json

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from retag.tags.fitted import WEIGHTS, Measurements, fitted_weights

PENALTY = 1.5


def stacked(parts: list[Measurements]) -> Measurements:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def fit_classes(measured: Measurements, allowed: np.ndarray, weights: np.ndarray) -> dict:
    """Return a weight for each measurement and class. `allowed` marks each example's right classes.

    A measurement with a value for each class has one shared weight, from which each class's may
    differ at a price.
    """
    plain = [name for name, values in measured.items() if values.shape[1] == 1]
    voting = [name for name in measured if name not in plain]
    columns = np.hstack([measured[name] for name in plain])
    votes, split = np.array([measured[name] for name in voting]), len(plain)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(len(measured), -1)
        logs = log_softmax(
            columns @ table[:split] + np.einsum("vnc,vc->nc", votes, table[split:]), 1
        )
        chances = np.exp(logs)
        right = (chances * allowed).sum(1, keepdims=True)
        errors = weights[:, None] * chances * (1 - allowed / right)
        priced = table.copy()
        priced[split:] = 10 * (table[split:] - 0.995 * table[split:].mean(1, keepdims=True))
        slope = np.vstack([columns.T @ errors, np.einsum("vnc,nc->vc", votes, errors)])
        penalty = PENALTY * np.sum(priced * table) / 2
        return penalty - weights @ np.log(right[:, 0]), (slope + PENALTY * priced).ravel()

    start = np.zeros(len(measured) * allowed.shape[1])
    table = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x.reshape(
        len(measured), -1
    )
    return dict(zip(plain + voting, table.round(2).tolist(), strict=True))


def fit_odds(measured: Measurements, right: np.ndarray, weights: np.ndarray) -> dict:
    """Return the weights of a logistic regression."""
    columns = np.column_stack(list(measured.values())).astype(float)

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        odds = columns @ fitted
        total = (
            weights @ np.logaddexp(0, np.where(right, -odds, odds)) + PENALTY * fitted @ fitted / 2
        )
        return total, columns.T @ (weights * (expit(odds) - right)) + PENALTY * fitted

    fitted = minimize(loss, np.zeros(len(measured)), jac=True, method="L-BFGS-B").x
    return dict(zip(measured, fitted.round(2).tolist(), strict=True))


def write_weights() -> None:
    """Save the product's weights as they have been set, with a line for each measurement."""
    models = []
    for model, weights in sorted(fitted_weights().items()):
        lines = (f' "{name}": {json.dumps(weight)}' for name, weight in weights.items())
        models.append(f'"{model}": {{\n' + ",\n".join(lines) + "\n}")
    WEIGHTS.write_text("{" + ",\n".join(models) + "}\n")
