"""The plugin through which `otter run` grades. Otter's own kernel never meets the submission."""

import shutil
from pathlib import Path

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import GradingResults

from gnnlab.errors import GnnlabError
from gnnlab.peers.autograder_folder import grade_folder
from gnnlab.peers.otter_results import as_otter
from gnnlab.records import Status

_ADDED_BY_OTTER = ("tests", "__init__.py")


class Plugin(AbstractOtterPlugin):
    def before_grading(self, config: object) -> None:
        file = Path(self.submission_path)
        self._root = file.parents[1]
        name = self.plugin_config["assignment"]
        self._result = grade_folder(self._root, name, not_students=_ADDED_BY_OTTER)
        if self._result.status is not Status.GRADED:
            # Otter's own way of failing would write a score of 0.
            raise GnnlabError(f"{self._result.status}: {self._result.reason}")

        # This is otter's working copy. It would unpickle a log left here, and its kernel would
        # import any module, both unconfined.
        for path in file.parent.iterdir():
            if path.name != "tests":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        nbformat.write(nbformat.v4.new_notebook(), file)

    def before_execution(self, submission: object) -> nbformat.NotebookNode:
        notebook: nbformat.NotebookNode = nbformat.v4.new_notebook()
        return notebook

    def after_grading(self, results: GradingResults) -> None:
        vars(results).update(vars(as_otter(self._result, self._root / "source" / "tests")))

    def generate_report(self) -> str:
        return "\n".join(self._result.remarks)
