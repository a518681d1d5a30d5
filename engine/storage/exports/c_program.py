"""A program as a C function of one row."""

from collections.abc import Iterator

from svr_lab.engine.kernels.expression import walk
from svr_lab.engine.storage.exports import program as steps
from svr_lab.engine.storage.exports.c_preparation import braced
from svr_lab.engine.storage.exports.printing import Language

SOLVE = """/* out = row times the inverse of I + loadings' diag(weights) loadings. system holds n (n + 1). */
static void solve(int m, int n, const double *row, const double *loadings, const double *weights, double *system,
                  double *out)
{
    const int w = n + 1;
    for (int a = 0; a < n; a++) {
        for (int b = 0; b < n; b++) {
            system[a * w + b] = a == b;
            for (int j = 0; j < m; j++)
                system[a * w + b] += loadings[j * n + a] * weights[j] * loadings[j * n + b];
        }
        system[a * w + n] = row[a];
    }
    for (int a = 0; a < n; a++)
        for (int b = 0; b < n; b++) {
            const double share = a == b ? 0.0 : system[b * w + a] / system[a * w + a];
            for (int c = a; c <= n; c++)
                system[b * w + c] -= share * system[a * w + c];
        }
    for (int a = 0; a < n; a++)
        out[a] = system[a * w + n] / system[a * w + a];
}

"""


def c_function(name: str, program: steps.Program, words: Language) -> str:
    """It writes its results to `out`, and follows its tables, which are flat."""
    tables = "".join(
        f"static const double {key}[] = {{\n" + "".join(f"    {braced(row)[1:-1]},\n" for row in rows.tolist()) + "};\n"
        for key, rows in program.tables.items()
    )
    lines = [", ".join(f"(void) {each}" for each in steps.GIVEN) + ";", *_lines(program, program.steps, words)]
    lines += [f"out[{place}] = {result}[0];" for place, result in enumerate(program.results)]
    arguments, body = "".join(f"const double *{each}, " for each in steps.GIVEN), "\n    ".join(lines)
    return f"{SOLVE * (' solve(' in body)}{tables}\nstatic void {name}({arguments}double *out)\n{{\n    {body}\n}}\n"


def _lines(program: steps.Program, listed: steps.Steps, words: Language) -> Iterator[str]:
    widths = program.widths
    for name, step in listed:
        width = widths[name]
        each_place = f"for (int i = 0; i < {width}; i++)"
        yield f"double {name}[{width}] = {{0.0}};"
        match step:
            case steps.Formula(formula):
                places = {each: f"{each}[{'i' if widths[each] > 1 else 0}]" for each in formula.symbols}
                yield f"{each_place} {name}[i] = {walk(formula, words, places)};"
            case steps.Total(of):
                yield f"for (int j = 0; j < {widths[of]}; j++) {name}[0] += {of}[j];"
            case steps.Product(of, table):
                yield f"for (long j = 0; j < {widths[of]}; j++)"
                yield f"    {each_place} {name}[i] += {of}[j] * {table}[j * {width} + i];"
            case steps.Pick(of, picked):
                yield f"static const int {name}_places[] = {{{', '.join(map(str, picked))}}};"
                yield f"{each_place} {name}[i] = {name}_places[i] < 0 ? 0.0 : {of}[{name}_places[i]];"
            case steps.Pairs(of, table, weights, pair):
                text = walk(pair, words, {"x": f"{of}[j]", "z": f"{table}[i * {widths[of]}L + j]"})
                yield each_place
                yield f"    for (int j = 0; j < {widths[of]}; j++) {name}[i] += {weights}[j] * {text};"
            case steps.Solve(of, table, weights):
                yield f"double {name}_system[{width * (width + 1)}];"
                yield f"solve({widths[weights]}, {width}, {of}, {table}, {weights}, {name}_system, {name});"
            case steps.Prediction(of):
                yield f"{name}[0] = function({of});"
            case steps.Mean(needed, each, table, inner):
                count = len(program.tables[table])
                yield f"for (long draw = 0; {needed}[0] != 0.0 && draw < {count}; draw++) {{"
                yield f"    const double *{each} = {table} + draw * {widths[each]};"
                yield from (f"    {line}" for line in _lines(program, inner, words))
                yield f"    {name}[0] += {inner[-1][0]}[0] / {count};"
                yield "}"
