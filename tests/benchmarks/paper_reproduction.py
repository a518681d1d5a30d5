"""How closely the experiments reproduce the paper and its theory, over several seeds. Nothing here is timed."""

import argparse

import numpy as np

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.experiments.figure1 import figure1
from svr_lab.engine.experiments.figure2 import figure2
from svr_lab.engine.experiments.location import location
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from tests.engine.experiments.reference import L1, L2, PLACES

NOISES = [
    *map(NoiseSpec, ("gaussian", "laplace", "logistic", "mixture")),
    *(NoiseSpec("polynomial", p) for p in (0.7, 1.5, 3, 4, 8)),
    *(NoiseSpec("student-t", freedom) for freedom in (3, 5)),
    NoiseSpec("formula", formula="1/cosh(x)"),
]


def check_figure1(seeds, threads):
    outcomes = [figure1(Setup(Recipe(seed=seed), trials=200), Runner(threads=threads)) for seed in range(seeds)]
    for name, reference, target in (("l1", L1, 0.08), ("l2", L2, 0.16)):
        gaps = [np.abs(outcome.columns[name][PLACES] / reference - 1).max() for outcome in outcomes]
        print(f"Figure 1, {name}: at worst {max(gaps):.1%} from the reference over {seeds} seeds (target {target:.0%})")
    best = [outcome.facts["best_epsilon"] for outcome in outcomes]
    print(f"Figure 1, best ε: {min(best):.3f} to {max(best):.3f} (target 0.07 to 0.19)", flush=True)


def check_figure2(seeds, threads):
    for seed in range(seeds):
        outcome = figure2(Setup(Recipe(seed=seed), trials=200), Runner(threads=threads))
        straightness = np.corrcoef(outcome.columns["sigma"], outcome.columns["best_epsilon"])[0, 1]
        print(
            f"Figure 2, seed {seed}: slope {outcome.facts['slope']:.3f} (target 0.5 to 0.95), r = {straightness:.3f}",
            flush=True,
        )


def check_location(threads):
    print("Location: the largest gap from the theory over all ε/σ, for 101, 1,001 and 10,001 rows (target 0.05)")
    for spec in NOISES:
        for slack in (1, 2):
            setups = [Setup(Recipe(noise=spec, rows=rows), slack=slack, trials=20_000) for rows in (101, 1001, 10_001)]
            columns = [location(setup, Runner(threads=threads)).columns for setup in setups]
            gaps = "".join(f"{np.abs(found['efficiency'] - found['theory']).max():8.3f}" for found in columns)
            print(f"  {noise_model(spec).label:<30}{slack}-norm{gaps}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="for Figure 1; Figure 2 takes a sixth as many")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    check_figure1(args.seeds, args.threads)
    check_figure2(max(args.seeds // 6, 1), args.threads)
    check_location(args.threads)


if __name__ == "__main__":
    main()
