"""Prints the manual's data dictionary from the table declarations."""

from netassets.schema import SECTIONS, VIEWS

_HEAD = """\
# Data dictionary

Every table of `netassets.duckdb`. The same descriptions are comments in the database. A table whose stage
did not run is empty. Key columns are in bold. `make dictionary` writes this page from the declarations in
`netassets/schema`.
"""


def data_dictionary() -> str:
    lines = [_HEAD]
    for title, tables in [*SECTIONS.items(), ("Views", [view for view, _ in VIEWS])]:
        lines.append(f"## {title}\n")
        for table in tables:
            lines += [
                f"### {table.name}\n",
                f"{table.meaning}\n",
                "| Column | Type | Meaning |",
                "|---|---|---|",
            ]
            for column in table.columns:
                name = f"**{column.name}**" if column.name in table.key else column.name
                lines.append(f"| {name} | {column.type.lower()} | {column.meaning.replace('|', '&#124;')} |")
            lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(data_dictionary(), end="")
