"""Positions on the earth as points on the unit sphere, where a k-d tree can compare them."""

import numpy as np

KILOMETRE = 1 / 6371
"""In radii of the earth. Up to 2,000 km, a straight line is within 0.5% of the way over land."""


def to_points(positions: np.ndarray) -> np.ndarray:
    """Return the n×3 points for n×2 latitudes and longitudes in degrees. NaN stays NaN."""
    north, east = np.radians(positions).T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def kilometres_to_nearest(
    points: np.ndarray, others: np.ndarray, reach: float = np.inf
) -> np.ndarray:
    """Return the distance of each of the n×3 `points` to the nearest of `others` in reach, or inf.

    A search for far points is slow without a `reach`.
    """
    from scipy.spatial import KDTree

    return KDTree(others).query(points, distance_upper_bound=reach * KILOMETRE)[0] / KILOMETRE
