"""Runs the examples of the manual that is installed with the package, in the current folder."""

import doctest
import sys
from pathlib import Path

import svr_lab


def run_examples():
    page = Path(svr_lab.__file__).parent / "docs/library.md"
    text = page.read_text("utf-8").replace("```", "\n```")  # or a fence would count as an example's output
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    return doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)


if __name__ == "__main__":
    outcome = run_examples()
    print(f"{outcome.attempted - outcome.failed} of {outcome.attempted} examples pass with {svr_lab.__file__}")
    sys.exit(outcome.failed > 0)
