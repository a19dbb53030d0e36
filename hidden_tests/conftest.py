from gnnlab.pytest_plugin import *  # noqa: F403
