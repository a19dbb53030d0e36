"""Finding a GPU for workers, and keeping the judge off it."""

import os
import subprocess
import sys

_VISIBLE = "CUDA_VISIBLE_DEVICES"
# As this process was started: a cluster's scheduler assigns a card this way.
ASSIGNED = {name: os.environ[name] for name in [_VISIBLE] if name in os.environ}
_ASK = "import torch; print(torch.cuda.get_device_name())"


def keep_judge_on_cpu() -> None:
    """Judges fork, which PyTorch cannot do once it has seen a GPU or started threads."""
    import torch

    os.environ[_VISIBLE] = ""
    torch.set_num_threads(1)


def card() -> str | None:
    """The name of the GPU that workers would get."""
    import torch

    if torch.version.cuda is None:
        return None
    environment = {name: value for name, value in os.environ.items() if name != _VISIBLE} | ASSIGNED
    asked = subprocess.run(
        [sys.executable, "-c", _ASK], env=environment, capture_output=True, text=True, check=False
    )
    return asked.stdout.strip() or None
