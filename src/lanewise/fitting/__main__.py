"""`python -m lanewise.fitting [TABLE...]` computes the declared tables again, and writes their files."""

from __future__ import annotations

from typing import Annotated

import typer

from lanewise.catalog import functions
from lanewise.fitting.files import fit_table
from lanewise.lang.tables import DECLARED
from lanewise.writing import write_whole


def main(names: Annotated[list[str] | None, typer.Argument(help="All tables, if none is named.")] = None) -> None:
    functions()  # their files declare the tables
    if unknown := set(names or ()) - DECLARED.keys():
        raise typer.BadParameter(f"no table is named {min(unknown)}; there are {', '.join(sorted(DECLARED))}")
    for name in names or sorted(DECLARED):
        text, errors = fit_table(DECLARED[name])
        DECLARED[name].path.parent.mkdir(exist_ok=True)
        write_whole(DECLARED[name].path, text)
        for type_, by_fit in errors.items():
            if by_fit:
                worst = max(by_fit)
                print(f"{name} {type_}: fitted within {worst:.3f} ULP, at worst in fit {by_fit.index(worst)}")


typer.run(main)
