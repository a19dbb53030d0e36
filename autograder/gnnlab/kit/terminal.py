"""The kit as a program: `python 03-gcn.pyz [NOTEBOOK]`."""

import argparse
import io
import sys
from pathlib import Path

from gnnlab.kit import reports
from gnnlab.kit.clean_run import CannotRun, read_cells, run_clean
from gnnlab.kit.export import find_notebooks
from gnnlab.kit.frozen import Kit


def main(assignment: str) -> None:
    parser = argparse.ArgumentParser(
        description=f"Run your own notebook of {assignment} from a clean start, then its visible "
        "checks. Exits 1 unless they all pass."
    )
    parser.add_argument("notebook", nargs="?", type=Path, help="default: the one beside this file")
    chosen = parser.parse_args().notebook
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every letter
    kit = Kit(assignment)
    try:
        path, *others = [chosen] if chosen else find_notebooks(kit, {}, {})
        if others:
            commands = [f'  python {kit.file.name} "{one.name}"' for one in [path, *others]]
            raise CannotRun("\n".join(["There are several notebooks. Run one of:", *commands]))
        clean = run_clean(kit, read_cells(path))
    except CannotRun as error:
        sys.exit(str(error))
    print(reports.hand_in(clean.results, kit.hidden_points, clean.warnings))
    print(f"\n{reports.standing(clean.results)} The file to hand in is {path.resolve()}")
    sys.exit(0 if all(result.passed for result in clean.results) else 1)
