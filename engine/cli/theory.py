"""Give the best ε/σ for a noise model, with its efficiency."""

import argparse
from dataclasses import asdict

from svr_lab.engine.cli.plain_json import plain_json
from svr_lab.engine.cli.recipes import add_noise_arguments, noise_spec
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.efficiency import LEAST_NU, analyse, fit_optimum, optimum, tube_condition
from svr_lab.engine.theory.misprints import PRINTED_TAU
from svr_lab.engine.theory.noise import noise_model

_LABELS = {
    "efficiency": "efficiency e",
    "nu": "share outside the tube, ν",
    "variance": "variance over the mean's",
    "fisher": "Fisher information I",
    "G": "G",
    "Q": "Q",
    "tube_condition": "φ′(0⁺) + φ(0)²",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_noise_arguments(parser)
    parser.add_argument("--slack", type=int, choices=(1, 2), default=1, help="the slack norm (default 1)")
    parser.add_argument("--tau", type=float, metavar="T", help="analyse this ε/σ instead of the best one")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> None:
    spec = noise_spec(args)
    noise = noise_model(spec)
    if args.tau is not None and not 0 <= args.tau <= 1000:
        raise Refusal(f"ε/σ must be a number from 0 to 1,000, not {args.tau:g}.")
    best, for_fits = optimum(noise, args.slack), fit_optimum(noise, args.slack)
    found = asdict(best if args.tau is None else analyse(noise, args.tau, args.slack))
    found |= {"fit_tau": for_fits.tau, "tube_condition": tube_condition(noise)}
    if args.json:
        print(plain_json({"noise": noise.label, "slack": args.slack} | found))
        return
    print(f"{noise.label} noise, {args.slack}-norm slack, σ = 1")
    for key, label in ({"tau": "best ε/σ" if args.tau is None else "ε/σ"} | _LABELS).items():
        print(f"  {label:<28}{'none' if found[key] is None else format(found[key], '.9g')}")
    if noise.fisher is None:
        print("This noise has no finite Fisher information, and so no efficiency.")
    if for_fits != best:
        print(f"A fit uses ε/σ = {for_fits.tau:.6g}, which keeps ν at {LEAST_NU:g} or more.")
    if spec.name == "gaussian" and args.slack == 1:
        print(f"The paper prints {PRINTED_TAU} for the best ε/σ; its definitions give {best.tau:.6f}.")
