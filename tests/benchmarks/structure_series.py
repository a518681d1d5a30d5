"""Real series, forecast from three origins, and exponential smoothing as their peer."""

import itertools
from functools import partial
from typing import NamedTuple

import numpy as np

from tests.benchmarks.structure_data import Source, listed, published

ORIGINS = 3


class Rhythm(NamedTuple):
    """All in points, but for the step, which is a pandas offset."""

    step: str
    per_year: float
    season: int
    horizon: int
    between_origins: int


RHYTHMS = {
    "yearly": Rhythm("YS", 1, 1, 2, 1),
    "quarterly": Rhythm("QS", 4, 4, 8, 4),
    "monthly": Rhythm("MS", 12, 12, 24, 12),
    "weekly": Rhythm("7D", 365.25 / 7, 52, 104, 52),
    # Two years of days would leave too few to fit, so these are forecast for eight weeks.
    "daily": Rhythm("D", 365.25, 7, 56, 28),
}
# package/table, its column, rhythm and first date, how the time is written, and perhaps how many last points to keep
SERIES = {
    "tuning": """
datasets/AirPassengers value monthly 1949-01 years
statsmodels/co2 co2 monthly 1958-03 dates 444
datasets/nottem value monthly 1920-01 dates
datasets/USAccDeaths value monthly 1973-01 years
datasets/UKDriverDeaths value monthly 1969-01 dates
forecast/wineind value monthly 1980-01 years
forecast/gas value monthly 1956-01 years
fpp2/a10 value monthly 1991-07 dates
fpp2/elecequip value monthly 1996-01 years
AER/PepperPrice black monthly 1973-10 dates
boot/manaus value monthly 1903-01 years
datasets/UKgas value quarterly 1960-01 years
datasets/JohnsonJohnson value quarterly 1960-01 dates
datasets/austres value quarterly 1971-04 years
fpp2/ausbeer value quarterly 1956-01 dates
fpp2/euretail value quarterly 1996-01 years
AER/OrangeCounty employment quarterly 1965-01 dates
datasets/Nile value yearly 1871 years
datasets/lynx value yearly 1821 years
datasets/LakeHuron value yearly 1875 dates
datasets/sunspot.year value yearly 1700 years
fpp2/ausair value yearly 1970 years
fpp2/livestock value yearly 1961 years
fpp2/hyndsight value daily 2014-04-30 dates
fpp2/gasoline value weekly 1991-02-08 dates 624
""",
    "report": """
MASS/deaths value monthly 1974-01 years
fpp2/auscafe value monthly 1982-04 dates
fpp2/debitcards value monthly 2000-01 years
fpp2/usmelec value monthly 1973-01 dates
fpp3/canadian_gas Volume monthly 1960-01 years
fpp3/souvenirs Sales monthly 1987-01 dates
AER/DutchSales value monthly 1960-05 years
ggplot2/economics unemploy monthly 1967-07 dates
Stat2Data/PeaceBridge2003 Traffic monthly 2003-01 years
forecast/woolyrnq value quarterly 1965-01 years
fpp2/austourists value quarterly 1999-01 dates
fpp2/qcement value quarterly 1956-01 years
AER/UKNonDurables value quarterly 1955-01 dates
AER/GermanUnemployment unadjusted quarterly 1962-01 years
Ecdat/Hstarts hs quarterly 1960-01 years
statsmodels/macrodata realgdp quarterly 1959-01 dates
datasets/nhtemp value yearly 1912 years
fpp2/marathon value yearly 1897 years
fpp2/oil value yearly 1965 dates
fpp2/wmurders value yearly 1950 years
mosaicData/Births births daily 1969-01-01 dates 1000
""",
}


def sources(which):
    for name, column, rhythm_name, first, written, *kept in listed(SERIES[which]):
        rhythm = RHYTHMS[rhythm_name]
        made = partial(frame, name, column, rhythm, first, written, *map(int, kept))
        yield Source(name, made, partial(origins, rhythm), {"ETS": partial(smoothing, rhythm.season)})


def frame(name, column, rhythm, first, written, kept=None):
    import pandas as pd

    values = published(name)[column]
    if isinstance(values.index, pd.DatetimeIndex):
        values = values.resample(rhythm.step).mean()
    dates = pd.date_range(first, periods=len(values), freq=rhythm.step)
    if written == "dates":
        times = {"date": dates.strftime("%Y-%m-%d")}
    else:
        times = {
            "year": np.round(dates[0].year + (dates[0].month - 1) / 12 + np.arange(len(dates)) / rhythm.per_year, 4)
        }
    return pd.DataFrame(times | {column: values.to_numpy()}).tail(kept or len(values))


def origins(rhythm, samples):
    cuts = len(samples) - rhythm.horizon - rhythm.between_origins * np.arange(ORIGINS)
    return [(samples.take(np.arange(cut)), samples.take(np.arange(cut, cut + rhythm.horizon))) for cut in cuts]


def smoothing(season, train, x):
    """The ETS form with the least AICc. Additive errors with a multiplied season are unstable, and are not tried."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    # The optimiser stalls unless the first states are of about the size of the smoothing weights.
    unit, fits = np.abs(train.y).mean(), []
    kinds = ("add", "mul") if train.y.min() > 0 else ("add",)
    seasons = (None, *kinds) if season > 1 else (None,)
    trends = ((None, False), ("add", False), ("add", True))
    for error, (trend, damped), seasonal in itertools.product(kinds, trends, seasons):
        if (error, seasonal) != ("add", "mul"):
            model = ETSModel(train.y / unit, error, trend, damped, seasonal, season if seasonal else None)
            fits.append(model.fit(disp=False))
    best = min((fit for fit in fits if np.isfinite(fit.aicc)), key=lambda fit: fit.aicc)
    return unit * best.forecast(len(x))
