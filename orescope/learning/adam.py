"""The optimiser."""

import torch


class Adam:
    """torch's fused Adam without its optimiser class, whose bookkeeping outlasts a small step."""

    def __init__(self, network: torch.nn.Module, rate: float) -> None:
        self.weights: list[torch.Tensor] = list(network.parameters())
        self.rate = rate
        self.means, self.squares = ([torch.zeros_like(w) for w in self.weights] for _ in range(2))
        self.count = self.weights[0].new_zeros(())

    def gradients(self, loss: torch.Tensor) -> list[torch.Tensor]:
        return [each.contiguous() for each in torch.autograd.grad(loss, self.weights)]

    def step(self, gradients: list[torch.Tensor]) -> None:
        self.count += 1
        with torch.no_grad():
            torch._fused_adam_(
                self.weights,
                gradients,
                self.means,
                self.squares,
                [],
                [self.count] * len(gradients),
                lr=self.rate,
                beta1=0.9,
                beta2=0.999,
                weight_decay=0.0,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
