"""What a worker needs in order to use an NVIDIA GPU, and its cap there."""

import os
from pathlib import Path

from landlockpy import AccessFS

from gnnlab.worker.limits import Limits

_DEVICES = ("nvidiactl", "nvidia-uvm", "nvidia[0-9]*", "dxg")  # the last under WSL
_READ = (
    "/dev/nvidia-caps", "/proc/cpuinfo", "/proc/devices", "/proc/driver/nvidia",
    "/proc/driver/nvidia-uvm", "/proc/meminfo", "/proc/self", "/proc/sys/vm/mmap_min_addr",
    "/sys/bus/pci", "/sys/devices", "/sys/module/nvidia", "/sys/module/nvidia_uvm",
)  # fmt: skip


def files() -> dict[str, AccessFS]:
    use = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.IOCTL_DEV
    rights = {str(p): use for name in _DEVICES for p in Path("/dev").glob(name)}
    for path in map(Path, _READ):
        if path.exists():
            rights[str(path)] = AccessFS.READ_FILE | (AccessFS.READ_DIR * path.is_dir())
    # The driver names its threads here, and gives up if it cannot.
    rights["/proc/self/task"] = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    os.open("/proc/self/task", os.O_PATH)  # a rule on /proc lasts only while its entry is held
    return rights


def start(limits: Limits) -> None:
    """Before the system calls are restricted: the driver makes sockets as it starts."""
    import torch

    square = torch.eye(2, device="cuda")
    (square.to_sparse_csr() @ square @ square).sum().item()
    free, total = torch.cuda.mem_get_info()
    if free < limits.memory_mb << 20:
        # Or the student would pay for another program's memory.
        raise RuntimeError(f"the GPU has {free >> 20} MB free, and {limits.memory_mb} are needed")
    torch.cuda.set_per_process_memory_fraction((limits.memory_mb << 20) / total)
