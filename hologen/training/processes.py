"""The processes that `torchrun` starts, or the single one without it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from hologen.errors import InputError


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def description(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "CPU"
        return name if self.count == 1 else f"{self.count} × {name}"

    def average(self, tensors: list[Tensor]) -> None:
        """Replace each tensor by its mean over the processes, in one exchange."""
        if self.count == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(total.view(tensor.shape) / self.count)

    def any(self, flag: bool) -> bool:
        """Whether any process raises the flag, so that all of them stop at the same step."""
        if self.count == 1:
            return flag
        votes = torch.tensor(float(flag), device=self.device)
        self.average([votes])
        return bool(votes)


@contextmanager
def joined(device_type: str | None) -> Iterator[Processes]:
    """Join the other processes, if there are any. Without a `device_type`, use CUDA where it is present."""
    if device_type == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device here. Train on the CPU instead.")
    device = torch.device("cpu")
    if device_type != "cpu" and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if "WORLD_SIZE" not in os.environ:
        yield Processes(device)
        return
    distributed.init_process_group(distributed.get_default_backend_for_device(device))
    try:
        yield Processes(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
