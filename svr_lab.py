"""SVR Lab: support vector regression for measured data.

In a checkout this module makes its folder the package `svr_lab`. In the wheel it is that package's `__init__.py`.
"""

from pathlib import Path

__path__ = [str(Path(__file__).parent)]
