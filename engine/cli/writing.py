"""The flag that every command that writes has."""

import argparse


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="replace even a project, or a table that one was read from"
    )
