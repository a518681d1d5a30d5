"""Everything SVR Lab computes. No Qt and no global state: values in, values out."""

__version__ = "2.0.0"
