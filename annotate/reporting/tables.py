"""A table as HTML. A large study has tens of thousands of cells, which a template draws too slowly."""

from html import escape

from django.utils.safestring import SafeString, mark_safe

from annotate.reporting.blocks import Cell, Table


def table_html(table: Table) -> SafeString:
    kinds = ["" if place < table.labels else ' class="number"' for place in range(len(table.columns))]
    head = "".join(
        f'<th scope="col"{kind}>{escape(name)}</th>' for name, kind in zip(table.columns, kinds, strict=True)
    )
    rows = "".join(
        f'<tr><th scope="row" dir="auto">{_cell(table, name)}</th>'
        + "".join(f"<td{kind}>{_cell(table, cell)}</td>" for cell, kind in zip(cells, kinds[1:], strict=True))
        + "</tr>"
        for name, *cells in table.rows
    )
    return mark_safe(f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>")


def _cell(table: Table, cell: Cell) -> str:
    markup = escape(cell.text)
    if cell.url:
        markup = f'<a href="{escape(cell.url)}">{markup}</a>'
    if cell.reasons:
        markup += f" <sup>[{table.marks(cell)}]</sup>"
    return f"{markup} <small>{escape(cell.aside)}</small>" if cell.aside else markup
