"""Other methods, scored on the folds of the SVR's validation. scikit-learn is imported only when they run."""
