"""Generated tables of each kind that the features are for. The target is y."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def measurements(rows, inputs=8, levels=0, groups=0, targets=1, gaps=0.0, seed=0):
    """Friedman's function of the first five inputs, with an effect for each level of “site” and of “batch”."""
    rng = np.random.default_rng(seed)
    x = rng.random((inputs, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    columns = {f"x{place + 1}": np.where(rng.random(rows) < gaps, np.nan, values) for place, values in enumerate(x)}
    for name, count in (("site", levels), ("batch", groups)):
        if count:
            codes = rng.permutation(rows) % count
            columns[name], y = [f"{name} {code}" for code in codes], y + rng.normal(0, 2, count)[codes]
    return pd.DataFrame(columns | {name: y + rng.normal(size=rows) for name in target_names(targets)})


def target_names(count):
    return ["y", *(f"y{'s' * place}" for place in range(1, count))]


def standards(rows):
    """A logistic curve on a dilution series in triplicate, with noise that grows with the signal."""
    dose = np.repeat(np.geomspace(0.1, 1000, rows // 3), 3)
    signal = 0.05 + 2 / (1 + 10 / dose)
    return pd.DataFrame({"dose": dose, "y": signal * np.random.default_rng(0).normal(1, 0.04, len(dose))})


def censored(rows):
    table = standards(rows)
    return table.assign(y=[f"{value:.4f}" if value > 0.1 else "<0.1" for value in table.y])


def series(rows):
    hours = np.arange(rows)
    y = 20 + hours / rows + np.sin(2 * np.pi * hours / 24) + np.random.default_rng(0).normal(0, 0.2, rows)
    return pd.DataFrame({"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h"), "y": y})


def replicates(specimens, readings=3):
    table = measurements(specimens, 5).loc[np.arange(specimens).repeat(readings)]
    return table.assign(y=table.y + np.random.default_rng(1).normal(0, 0.3, len(table)))


def log(rows, sensors):
    """Every ten minutes. The sensors drift, four of them matter, and the noise is serially correlated."""
    rng, steps = np.random.default_rng(0), np.arange(rows)
    x = lfilter([0.2], [1, -0.98], rng.normal(size=(sensors, rows)))
    y = np.sin(x[0]) + x[1] * x[2] / 2 + x[3] + np.sin(2 * np.pi * steps / 144)
    columns = {"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(10 * steps, "min")}
    columns |= {f"sensor {place + 1}": values for place, values in enumerate(x)}
    return pd.DataFrame(columns | {"y": y + lfilter([0.2], [1, -0.7], rng.normal(size=rows))})


def spectra(rows, channels=100):
    """Three overlapping bands, with scatter and an offset."""
    rng, nanometres = np.random.default_rng(0), np.linspace(850, 1050, channels)
    shares, bands = rng.dirichlet([3, 3, 3], rows), np.exp(-(((nanometres - [[900], [940], [1000]]) / 30) ** 2))
    x = shares @ bands * rng.normal(1, 0.1, (rows, 1)) + rng.normal(0, 0.1, (rows, 1))
    table = pd.DataFrame(x + rng.normal(0, 0.002, x.shape), columns=[f"{each:.2f} nm" for each in nanometres])
    return table.assign(y=100 * shares[:, 0] + rng.normal(0, 0.3, rows))


def saved(table, path):
    table.to_csv(path, index=False, float_format="%.6g")
    return path
