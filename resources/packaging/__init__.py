"""Setting up a checkout and freezing the application. `launch` and what it imports need only the standard library."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
