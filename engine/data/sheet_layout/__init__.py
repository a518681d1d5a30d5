"""What the spreadsheet library leaves out of a sheet: number formats, hidden rows and uncomputed formulas."""
