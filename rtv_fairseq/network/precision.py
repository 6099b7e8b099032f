"""bf16 where the processor has it. Elsewhere it is emulated, and up to 90 times slower."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


@functools.cache
def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def fastest_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bf16(device) else torch.float32


@contextmanager
def mixed_precision(device: torch.device, enabled: bool) -> Iterator[None]:
    """Training's matrix products in bf16, if `enabled` and the device has it."""
    enabled = enabled and has_bf16(device)
    with ExitStack() as stack:
        stack.enter_context(torch.autocast(device.type, torch.bfloat16, enabled=enabled))
        if enabled and device.type == "cpu":
            # On sentences, the backward pass of the CPU's fused bf16 attention takes five times
            # as long as plain products. The switch lives under `cuda` but holds for both.
            allow_bf16 = torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp
            stack.callback(allow_bf16, torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed())
            allow_bf16(True)
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield
