"""Generated tables for the solvers' benchmark. Those of `unseen_tables` were kept out of all tuning."""

import numpy as np


def repeated_readings(random):
    """A coarse grid of 3 settings, so that most rows have duplicates."""
    x = random.integers(0, 12, (6000, 3)) / 11
    return x, np.exp(x[:, 0]) * np.sin(5 * x[:, 1]) + x[:, 2] ** 2 + random.normal(0, 0.25, len(x))


def skewed_prices(random):
    x = random.lognormal(0, 0.8, (5000, 5))
    return x, np.log1p(x[:, 0] * x[:, 1]) + np.sqrt(x[:, 2]) + 0.3 * random.standard_t(3, len(x))


def switches(random):
    """Half of the 12 inputs are 0 or 1."""
    x = np.column_stack([random.normal(size=(3000, 6)), random.random((3000, 6)) < 0.3])
    return x, np.tanh(x[:, 0] + x[:, 6]) + x[:, 1] * x[:, 7] + x[:, 8] + random.laplace(0, 0.2, len(x))


def collinear_sensors(random):
    causes = random.normal(size=(7000, 3))
    x = causes @ random.normal(size=(3, 16)) + random.normal(0, 0.1, (7000, 16))
    return x, causes[:, 0] * causes[:, 1] + np.cos(causes[:, 2]) + random.normal(0, 0.3, len(x))


def categories(random):
    """Two categories of 10 levels as 0/1 columns, and two numbers."""
    levels, numbers = random.integers(0, 10, (2, 1500)), random.uniform(-2, 2, (1500, 2))
    y = np.sin(levels[0]) + 0.2 * levels[1] * numbers[:, 0] + numbers[:, 1] ** 2 + random.normal(0, 0.4, 1500)
    return np.column_stack([*np.eye(10)[levels], numbers]), y


def many_inputs(random):
    x = random.normal(size=(8000, 30))
    return x, np.sin(x[:, :10].sum(axis=1) / 3) + x[:, 10] * x[:, 11] / 3 + random.normal(0, 0.2, len(x))


def short_trial(random):
    x = random.uniform(0, 1, (1000, 6))
    return x, 3 * x[:, 0] * x[:, 1] / (0.3 + x[:, 1]) + np.cos(4 * x[:, 2]) + random.normal(0, 0.3, len(x))


def questionnaire(random):
    """26 of the 30 inputs are 0 or 1."""
    x = np.column_stack([random.normal(size=(1000, 4)), random.random((1000, 26)) < random.uniform(0.1, 0.5, 26)])
    return x, x[:, 4:] @ random.normal(0, 0.5, 26) + x[:, 0] * x[:, 4] + np.abs(x[:, 1]) + random.normal(0, 0.5, len(x))


def unseen_tables():
    makers = (
        *(short_trial, questionnaire, categories, switches),
        *(skewed_prices, repeated_readings, collinear_sensors, many_inputs),
    )
    return {make.__name__: make(np.random.default_rng(0)) for make in makers}


def noisy_sinc(rows):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (rows, 1))
    return x, 0.9 * np.sinc(10 * x[:, 0] / np.pi) + random.normal(0, 0.2, rows)


def eight_inputs(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 8))
    return x, np.sin(x[:, 0] + x[:, 1]) + x[:, 2] * x[:, 3] / 2 + np.abs(x[:, 4]) + random.normal(0, 0.4, rows)
