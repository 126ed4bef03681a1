"""PyTorch's tensors cross as copies. Gradients, and changes to a model's weights, follow them."""

import importlib
import pickle
from functools import cache, partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .link import Link


class Tensors:
    """The tensors with gradients that have crossed one link."""

    def __init__(self, link: "Link") -> None:
        self._link = link
        self._count = 0
        self.sent: dict[int, Any] = {}  # those in the present request, by number
        self._parameters: dict[int, Any] = {}  # our copies of the student's, by index
        self._seen: dict[int, list[Any]] = {}  # their values and gradients, as the student's process has them

    def build(self, array: Any, gradient: Any, needs_gradient: Any, is_parameter: Any, index: Any) -> Any:
        """Makes the copy of a student's tensor."""
        torch = importlib.import_module("torch")
        tensor = torch.tensor(array)
        if is_parameter:
            if index not in self._parameters:
                self._parameters[int(index)] = torch.nn.Parameter(tensor, tensor.is_floating_point())
            self._parameters[index].data, tensor = tensor, self._parameters[index]
        elif needs_gradient and gradient is None:
            backward = partial(self._backward, int(index), list(self.sent))
            return _bridge().apply(backward, tensor.requires_grad_(), *self.sent.values())
        tensor.requires_grad_(bool(needs_gradient))
        tensor.grad = None if gradient is None else torch.tensor(gradient)
        if is_parameter:
            self._seen[index] = _state(tensor)
        return tensor

    def reference(self, value: Any) -> tuple[Any, ...] | None:
        """Says how to send a tensor that needs gradients. Any other is pickled."""
        torch = importlib.import_module("torch")
        if not isinstance(value, torch.Tensor):
            return None
        for index in [index for index, parameter in self._parameters.items() if parameter is value]:
            return "object", index
        for number in [number for number, sent in self.sent.items() if sent is value]:
            return "leaf", number, b""
        if not value.requires_grad:
            return None
        self._count += 1
        self.sent[self._count] = value
        copy = value.detach().clone().requires_grad_()
        copy = torch.nn.Parameter(copy) if isinstance(value, torch.nn.Parameter) else copy
        return "leaf", self._count, pickle.dumps((copy, value.grad if value.is_leaf else None))

    def send_changes(self) -> None:
        """Passes on what the test has written into the student's parameters and their gradients."""
        for index, parameter in list(self._parameters.items()):
            for name, now, seen in zip(("data", "grad"), _state(parameter), self._seen[index]):
                if now is not seen and (now is None or seen is None or not _are_equal(now, seen)):
                    self._link.apply(setattr, self._link.held(index), name, now)
                    self._seen[index] = _state(parameter)

    def _backward(self, index: int, numbers: list[int], gradient: Any) -> list[Any]:
        self.send_changes()
        reached = self._link.ask("backward", self._link.held(index), gradient, numbers)
        self._link.apply(list, [self._link.held(index) for index in self._parameters])  # with new gradients
        return list(reached)


def _state(parameter: Any) -> list[Any]:
    return [None if part is None else part.detach().clone() for part in (parameter, parameter.grad)]


def _are_equal(left: Any, right: Any) -> bool:
    return bool(left.dtype == right.dtype and left.equal(right))


@cache
def _bridge() -> Any:
    """Makes the step of a graph whose gradient the student's process works out."""

    def forward(context: Any, backward: Any, result: Any, *inputs: Any) -> Any:
        context.remote = backward
        return result.detach().clone()

    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        return None, None, *context.remote(gradient.detach())

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("StudentsGraph", (importlib.import_module("torch").autograd.Function,), members)
