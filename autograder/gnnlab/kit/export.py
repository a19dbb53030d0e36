"""`grader.export()`: is the saved notebook the work that the student thinks it is?"""

import contextlib
import importlib
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gnnlab.kit import html, reports
from gnnlab.kit.calls import Namespace
from gnnlab.kit.cells import Cell
from gnnlab.kit.clean_run import CannotRun, read_cells, run_clean
from gnnlab.kit.frozen import Kit
from gnnlab.kit.records import QuestionResult
from gnnlab.kit.reports import Report


def export(kit: Kit, namespace: Namespace, chosen: str | os.PathLike[str] | None) -> Report:
    live = _definitions_run(kit, namespace)
    on_colab = "google.colab" in sys.modules and chosen is None
    try:
        if on_colab:
            chosen = _copy_from_colab(kit)
        path, *others = [Path(chosen)] if chosen else find_notebooks(kit, namespace, live)
        cells = read_cells(path)
        clean = run_clean(kit, cells)
    except CannotRun as error:
        return reports.message(html.BAD, "Not ready to hand in.", [str(error)])

    unsaved = [name for name, cell in live.items() if cell not in cells]
    warnings = _differences(kit, kit.judge(namespace), clean.results, unsaved) + clean.warnings
    if others:
        names = ", ".join(f"`{other.name}`" for other in others)
        warnings.append(f'Not this one? There is also {names}: use `grader.export("its name")`.')
    lines = [
        reports.standing(clean.results),
        "Only this file is needed. If you change anything, save and run this cell again.",
    ]
    if on_colab:
        lines.insert(0, "Get it with File > Download > Download .ipynb.")
    title = "Hand in this notebook." if on_colab else f"Hand in `{path.resolve()}`"
    ready = not warnings and all(result.passed for result in clean.results)
    return (
        reports.message(
            html.NEUTRAL, f"`{path.name}` as it was last saved, run from a clean start:"
        )
        + reports.hand_in(clean.results, kit.hidden_points, warnings)
        + reports.message(html.GOOD if ready else html.NEUTRAL, title, lines)
    )


def find_notebooks(kit: Kit, namespace: Namespace, live: dict[str, Cell]) -> list[Path]:
    """This assignment's notebooks, likeliest first. What editors say goes stale on a rename."""
    told = [namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")]
    named = {Path(name).resolve() for name in told if name}
    folders = {kit.file.parent.resolve(), Path.cwd().resolve(), *(path.parent for path in named)}
    found = {}
    for path in sorted(path for folder in folders for path in folder.glob("*.ipynb")):
        with contextlib.suppress(CannotRun):
            cells = read_cells(path)
            if any(cell.defines(name) for cell in cells for name in kit.answers):
                found[path] = cells
    if not found:
        raise CannotRun(f"No saved notebook of {kit.assignment} is in {kit.file.parent}.")
    worked = {path for path, cells in found.items() if not set(cells) <= set(kit.handout)}

    def likelihood(path: Path) -> tuple[int, bool, float]:
        own = [cell for cell in live.values() if cell not in kit.handout]
        return sum(cell in found[path] for cell in own), path in worked, path.stat().st_mtime

    best, *others = sorted(found, key=likelihood, reverse=True)
    return [best, *(path for path in others if path in worked)]


def _definitions_run(kit: Kit, namespace: Namespace) -> dict[str, Cell]:
    """For each answer, the cell that this kernel last defined it in."""
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    history = shell.history_manager.input_hist_raw if shell else []
    cells = [Cell.read("code", source) for source in history]
    return {name: cell for cell in cells for name in kit.answers if cell.defines(name)}


def _differences(
    kit: Kit, live: Sequence[QuestionResult], clean: Sequence[QuestionResult], unsaved: list[str]
) -> list[str]:
    warnings = []
    for question, here, there in zip(kit.exam.questions, live, clean, strict=True):
        if any(name in unsaved for name in question.answers):
            warnings.append(
                f"{question.id}: the answer that you last ran is not the one in the saved file. "
                "Run the one that you want, save the notebook, and run this cell again."
            )
        elif there.score < here.score:
            warnings.append(
                f"{question.id} passes here, but not from a clean start. It relies on something "
                "left over in this kernel, on an unsaved cell, or on another file. Save, then "
                "restart the kernel and run all cells to see."
            )
    return warnings


def _copy_from_colab(kit: Kit) -> Path:
    """Colab keeps no file beside the kernel, and has only a private call to get the notebook."""
    path = kit.file.with_suffix(".ipynb")
    try:
        reply = importlib.import_module("google.colab._message").blocking_request("get_ipynb")
        path.write_text(json.dumps(reply["ipynb"]), encoding="utf-8")
    except Exception:
        raise CannotRun(
            "Colab did not give up the notebook. Download it as .ipynb, upload that in the Files "
            'pane, and run `grader.export("its name")`.'
        ) from None
    return path
