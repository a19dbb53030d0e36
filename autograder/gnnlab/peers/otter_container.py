"""What runs inside otter's and Gradescope's containers."""

import json
import pickle
from pathlib import Path

from gnnlab.pages.gradescope import gradescope_results
from gnnlab.pages.rendering import write
from gnnlab.peers.autograder_folder import grade_folder


def main(root: Path, name: str) -> None:
    result = grade_folder(root, name)
    print(result.status, result.reason)
    write(root / "results" / "results.json", json.dumps(gradescope_results(result)))

    # Only now, so that otter's libraries take no memory while student code runs.
    from gnnlab.peers.otter_results import as_otter

    results = as_otter(result, root / "source" / "tests")
    (root / "results" / "results.pkl").write_bytes(pickle.dumps(results))
