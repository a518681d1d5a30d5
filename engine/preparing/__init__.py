"""Learning how raw rows are prepared: the filling of empty cells, and the correction of spectra."""
