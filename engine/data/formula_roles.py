"""What derived columns mean for a fit: which would give the target away, and what the user is told of them."""

import numpy as np

from svr_lab.engine.data.derived import definitions, measured_headings
from svr_lab.engine.data.roles import Roles, role_names
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count, listed


def refuse_leaks(table: Table, roles: Roles) -> None:
    for heading in table.headings:
        if roles.target in heading.built_on and heading.name in roles.inputs:
            raise Refusal(f"“{heading.name}” is worked out from the target, so as an input it would give it away.")


def formula_notes(table: Table, roles: Roles) -> list[str]:
    """The formulas in use, and a warning where a derived target shares a source with an input."""
    used = role_names(roles)
    columns = [column for column in table.columns if column.name in used and column.heading.derivation]
    notes = [f"Derived: {definition}." for definition in definitions(column.heading for column in columns)]
    for column in columns:
        given = [~np.isnan(table.column(each.name).values) for each in measured_headings([column.heading])]
        if undefined := int((np.isnan(column.values) & np.all(given, axis=0)).sum()):
            notes.append(f"The formula of “{column.name}” is undefined in {count(undefined, 'row')}, as 1/0 is.")
    if sources := table.column(roles.target).heading.built_on:
        inputs = measured_headings(heading for heading in table.headings if heading.name in roles.inputs)
        if shared := [f"“{heading.name}”" for heading in inputs if heading.name in sources]:
            notes.append(
                f"Both the target and the inputs hold {listed(shared, 4)}, so part of the score is due to the formula."
            )
    return notes
