"""The command line. Each command imports what it needs, so that --help is quick."""

from gnnlab.cli import staff, teaching_assistant
from gnnlab.cli.common import main

__all__ = ["main", "staff", "teaching_assistant"]
