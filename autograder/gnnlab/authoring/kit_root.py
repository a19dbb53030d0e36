"""Ships as the kit's gnnlab/__init__.py, and halves the time that loading the kit takes."""

import os
import sys
import zipimport

_KIT = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120  pathlib is slow to import


class _Importer(zipimport.zipimporter):
    def __init__(self, path: str) -> None:
        if not path.startswith(_KIT):
            raise ImportError(path)
        super().__init__(path)

    def get_filename(self, fullname: str) -> str:
        # Python's own compiles the whole module to learn its name, and then again to run it.
        stem = self.archive + os.sep + self.prefix + fullname.rpartition(".")[2]
        return f"{stem}{os.sep}__init__.py" if self.is_package(fullname) else f"{stem}.py"


sys.path_hooks.insert(0, _Importer)
