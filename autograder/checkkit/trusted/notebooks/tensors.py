"""PyTorch's tensors cross as copies. Gradients, and changes to a model's weights, follow them."""

import importlib
import operator
import pickle
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .link import Link


class Tensors:
    """The tensors with gradients that have crossed one link."""

    def __init__(self, link: "Link") -> None:
        self._link = link
        self._sent: list[Any] = []
        self._parameters: dict[int, tuple[Any, Any]] = {}  # by index: our copy, and its values as last seen

    def build(self, array: Any, gradient: Any, needs_gradient: Any, is_parameter: Any, index: Any) -> Any:
        """Makes the copy of a student's tensor."""
        torch = importlib.import_module("torch")
        tensor = torch.tensor(array)
        if index in self._parameters:
            self._parameters[index][0].data, tensor = tensor, self._parameters[index][0]
        elif index is not None:
            tensor = torch.nn.Parameter(tensor, False) if is_parameter else tensor
            if needs_gradient:
                tensor.requires_grad_().register_hook(partial(self._backward, int(index)))
                tensor = tensor if is_parameter or gradient is not None else tensor.clone()
        if tensor.is_leaf:
            tensor.grad = None if gradient is None else torch.tensor(gradient)
        if is_parameter:
            tensor.requires_grad_(bool(needs_gradient))
            self._parameters[int(index)] = tensor, tensor.detach().clone()
        return tensor

    def reference(self, value: Any) -> tuple[Any, ...] | None:
        """Says how to send a tensor that needs gradients. Any other is pickled."""
        for index, (parameter, _) in self._parameters.items():
            if parameter is value:
                return "object", index
        if not isinstance(value, importlib.import_module("torch").Tensor) or not value.requires_grad:
            return None
        self._sent.append(value)
        copy = value.detach().requires_grad_()
        copy.grad = value.grad if value.is_leaf else None
        return "leaf", len(self._sent) - 1, pickle.dumps(copy)

    def send_changes(self) -> None:
        """Passes on what the test has written into the student's parameters."""
        for index, (parameter, seen) in list(self._parameters.items()):
            if parameter.shape != seen.shape or not parameter.detach().equal(seen):
                self._parameters[index] = parameter, parameter.detach().clone()
                self._link.apply(setattr, self._link.held(index), "data", parameter.detach())

    def _backward(self, index: int, gradient: Any) -> None:
        for number, reached in self._link.ask("backward", self._link.held(index), gradient).items():
            self._sent[number].backward(reached, retain_graph=True)
        for other in list(self._parameters.keys() - {index}):  # reading one again brings its gradient
            self._link.apply(operator.itemgetter(0), [self._link.held(other)])
