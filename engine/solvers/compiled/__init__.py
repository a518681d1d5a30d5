"""The solvers' inner loops. Importing a module here loads its machine code, or compiles it the first time.

numba notices a change only in a function's own file. After editing a shared helper, delete `__pycache__` here.
"""
