"""One step of Adam, replayed from a CUDA graph where the task allows it."""

from typing import Any

import torch
from torch import Tensor

from hologen.training.processes import Processes
from hologen.training.recipe import Task

# cuDNN picks its kernels and Adam makes its state in the first steps, and neither can be recorded.
WARM_UP_STEPS = 3


class Stepper:
    def __init__(self, task: Task, processes: Processes, clip_norm: float | None) -> None:
        self._task, self._processes, self._clip_norm = task, processes, clip_norm
        cuda = processes.device.type == "cuda"
        self._parameters = [parameter for parameter in task.model.parameters() if parameter.requires_grad]
        self._rate = torch.zeros((), device=processes.device)
        self._adam = torch.optim.Adam(self._parameters, self._rate, fused=cuda)
        self._replays = cuda and task.replayable and processes.count == 1
        self._taken = 0

    @property
    def moments(self) -> dict[int, Any]:
        """Adam's state without its settings, which belong to the device."""
        return self._adam.state_dict()["state"]

    def restore(self, moments: dict[int, Any]) -> None:
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})
        self._adam.param_groups[0]["lr"] = self._rate  # Loading put a copy in its place.

    def step(self, batch: tuple[Tensor, ...], learning_rate: float) -> Tensor:
        """Learn from one batch and return its loss, without waiting for the device."""
        self._rate.fill_(learning_rate)
        self._taken += 1
        if not self._replays or self._taken <= WARM_UP_STEPS:
            return self._descend(tuple(tensor.to(self._processes.device) for tensor in batch))
        if self._taken == WARM_UP_STEPS + 1:
            self._inputs = tuple(tensor.to(self._processes.device, copy=True) for tensor in batch)
            self._adam.param_groups[0]["capturable"] = True  # Any earlier, and Adam warns of the warm-up.
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._loss = self._descend(self._inputs)
        for recorded, tensor in zip(self._inputs, batch, strict=True):
            recorded.copy_(tensor, non_blocking=True)
        self._graph.replay()
        return self._loss

    def _descend(self, batch: tuple[Tensor, ...]) -> Tensor:
        self._adam.zero_grad()
        loss = self._task.loss(batch)
        loss.backward()
        self._processes.average([p.grad for p in self._parameters if p.grad is not None])
        if self._clip_norm is not None:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._clip_norm)
        self._adam.step()
        return loss.detach()
