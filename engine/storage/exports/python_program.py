"""A program as a Python function of many rows at once."""

from collections.abc import Iterator

from svr_lab.engine.kernels.expression import walk
from svr_lab.engine.storage.exports import program as steps
from svr_lab.engine.storage.exports.printing import Language
from svr_lab.engine.storage.exports.python_preparation import table

HELPERS = '''def _pick(rows, places):
    """A place of -1 gives 0."""
    return np.pad(rows, ((0, 0), (0, 1)))[:, places]


def _pairs(rows, centres, weights, pair):
    return sum(weight * pair(x[:, None], z) for x, z, weight in zip(rows.T, centres.T, weights[0]))


def _solve(rows, loadings, weights):
    precisions = np.eye(loadings.shape[1]) + (loadings.T * weights[:, None]) @ loadings
    return np.linalg.solve(precisions, rows[:, :, None])[:, :, 0]
'''


def python_function(name: str, program: steps.Program, words: Language) -> str:
    """It gives a column for each result, and is followed by its tables."""
    body = "".join(f"    {line}\n" for line in _lines(program.steps, words))
    results = ", ".join(f"{result} + np.zeros_like(middle)" for result in program.results)
    tables = "".join(f"{key} = {table(rows)}\n" for key, rows in program.tables.items())
    return f"def {name}({', '.join(steps.GIVEN)}):\n{body}    return np.hstack([{results}])\n\n\n{tables}"


def _lines(listed: steps.Steps, words: Language) -> Iterator[str]:
    for name, step in listed:
        match step:
            case steps.Formula(formula):
                text = walk(formula, words, {each: each for each in formula.symbols})
                yield f"{name} = {text if formula.symbols else f'np.full_like(middle, {text})'}"
            case steps.Total(of):
                yield f"{name} = {of}.sum(axis=1, keepdims=True)"
            case steps.Product(of, rows):
                yield f"{name} = {of} @ {rows}"
            case steps.Pick(of, places):
                yield f"{name} = _pick({of}, {list(places)})"
            case steps.Pairs(of, rows, weights, pair):
                text = walk(pair, words, {"x": "x", "z": "z"})
                yield f"{name} = _pairs({of}, {rows}, {weights}, lambda x, z: {text})"
            case steps.Solve(of, rows, weights):
                yield f"{name} = _solve({of}, {rows}, {weights})"
            case steps.Prediction(of):
                yield f"{name} = _function({of})[:, None]"
            case steps.Mean(needed, each, rows, inner):
                yield f"{name} = np.zeros_like(middle)"
                yield f"for {each} in {rows}[:, None] if {needed}.any() else ():"
                yield from (f"    {line}" for line in _lines(inner, words))
                yield f"    {name} += ({needed} != 0) * {inner[-1][0]} / len({rows})"
