"""Figure 1's test errors at σ = 0.2, from an independent run of 150 trials."""

import numpy as np

# Where ε = 0, 0.06, 0.10, 0.14, 0.18, 0.24 and 0.30 lie on the grid.
PLACES = [0, 3, 5, 7, 9, 12, 15]
L1 = [0.0585, 0.0542, 0.0536, 0.0534, 0.0541, 0.0592, 0.0678]
L2 = np.array([5.74, 5.01, 4.83, 4.72, 4.87, 5.79, 7.59]) / 1000
