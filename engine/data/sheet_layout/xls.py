"""The layout of a sheet in an xls workbook."""

import io
from pathlib import Path

import xlrd

from svr_lab.engine.data.sheet_layout.formats import meaning_of, shown
from svr_lab.engine.data.sheet_layout.layout import Layout


def xls_layout(path: Path, name: str) -> Layout:
    book = xlrd.open_workbook(
        str(path),
        io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_name(name)
    layout = Layout(hidden_rows={row for row, info in sheet.rowinfo_map.items() if info.hidden})
    formats = (book.format_map.get(style.format_key) for style in book.xf_list)
    meanings = [meaning_of(each.format_str or "") if each else None for each in formats]
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            meaning = meanings[sheet.cell_xf_index(row, column)]
            if meaning and kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) and (text := shown(value, *meaning)):
                layout.texts[row][column] = text
    return layout
