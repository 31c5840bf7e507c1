"""Send arrays from the host to a device, without waiting for the work that is queued there."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray


def upload(array: NDArray[Any], device: torch.device) -> torch.Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    # A copy from memory that is not pinned waits for the GPU.
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


class Index:
    """Places that every block of a pass needs, sent once to each device that holds a block."""

    def __init__(self, places: NDArray[np.int64]) -> None:
        self._places = places
        self._sent: dict[torch.device, torch.Tensor] = {}

    def __len__(self) -> int:
        return len(self._places)

    def beside(self, tensor: torch.Tensor) -> torch.Tensor:
        if tensor.device not in self._sent:
            self._sent[tensor.device] = upload(self._places, tensor.device)
        return self._sent[tensor.device]
