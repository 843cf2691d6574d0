"""PyTorch: culprit capture -o cases -- python3 torch_compile.py"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

import torch


def block(x, bias, table, index):
    hidden = torch.nn.functional.gelu(x + bias) + table[index]
    return hidden.log_softmax(-1), (index * 7 % 5).cumsum(0), (table * bias).relu().sum(0)


torch.manual_seed(0)
inputs = (
    torch.randn(8, 96, device="cuda"),
    torch.randn(96, device="cuda"),
    torch.randn(20, 96, device="cuda"),
    torch.randint(20, (8,), device="cuda"),
)
torch.testing.assert_close(torch.compile(block)(*inputs), block(*inputs))
