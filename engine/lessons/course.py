"""The lessons in the order in which they are taken."""

from svr_lab.engine.lessons import band, constraint, descent, duality, replicates, ridge, slack_norms

LESSONS = tuple(module.LESSON for module in (band, slack_norms, ridge, constraint, duality, descent, replicates))
