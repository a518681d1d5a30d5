"""The flags that describe noise and generated data, shared by the commands that take them."""

import argparse

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import FUNCTION_NAMES
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise import NOISE_NAMES, SHAPES, noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec


def add_noise_arguments(parser: argparse.ArgumentParser) -> None:
    shapes = "; ".join(f"{name}: {shape.label}, default {shape.default:g}" for name, shape in SHAPES.items())
    parser.add_argument("--noise", choices=NOISE_NAMES, help="the noise model (default gaussian)")
    parser.add_argument("--shape", type=float, metavar="P", help=f"the noise model's parameter ({shapes})")
    parser.add_argument("--density", metavar="FORMULA", help="a symmetric noise density in x, such as 'exp(-x^4)'")


def noise_spec(args: argparse.Namespace) -> NoiseSpec:
    name = _name_or_formula(args.noise, args.density, NoiseSpec.name, "--noise", "--density")
    if args.shape is not None and name not in SHAPES:
        raise Refusal(f"--shape goes only with these noise models: {', '.join(SHAPES)}.")
    spec = NoiseSpec(name, args.shape, args.density or "")
    noise_model(spec)
    return spec


def add_recipe_arguments(parser: argparse.ArgumentParser, default_rows: str) -> None:
    parser.add_argument("--function", choices=FUNCTION_NAMES, help="the true function (default sinc)")
    parser.add_argument("--formula", metavar="F", help="a true function in x on [-1, 1], or in x1 to x9")
    add_noise_arguments(parser)
    parser.add_argument(
        "--sigma", type=float, default=Recipe.sigma, help="the noise's standard deviation (default 0.2)"
    )
    parser.add_argument("--outliers", type=float, default=0.0, metavar="SHARE", help="the share of gross errors")
    parser.add_argument("--rows", type=int, metavar="N", help=f"the number of rows (default {default_rows})")
    parser.add_argument("--seed", type=int, default=Recipe.seed, metavar="S", help="the random seed (default 0)")


def recipe(args: argparse.Namespace, default_rows: int = Recipe.rows) -> Recipe:
    function = _name_or_formula(args.function, args.formula, Recipe.function, "--function", "--formula")
    rows = default_rows if args.rows is None else args.rows
    return Recipe(function, noise_spec(args), args.sigma, args.outliers, rows, args.seed, args.formula or "")


def _name_or_formula(name: str | None, formula: str | None, default: str, name_flag: str, formula_flag: str) -> str:
    if formula is None:
        if name == "formula":
            raise Refusal(f"{name_flag} formula needs the formula itself, given with {formula_flag}.")
        return name or default
    if name not in (None, "formula"):
        raise Refusal(f"Give either {name_flag} {name} or {formula_flag}, not both.")
    return "formula"
