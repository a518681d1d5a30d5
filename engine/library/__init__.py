"""The Python library: scikit-learn estimators over the engine. The packaged application leaves it out."""
