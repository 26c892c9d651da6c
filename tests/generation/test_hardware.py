import pytest
import torch

from generation import hardware


@pytest.mark.parametrize("device", ["cpu", "mps", "cuda"])
@pytest.mark.parametrize("has_bf16", [True, False])
def test_t5_is_never_held_in_fp16(monkeypatch, device, has_bf16):
    monkeypatch.setattr(hardware, "has_bf16", lambda device: has_bf16)
    assert torch.float16 not in hardware.dtypes_for(device, is_seq2seq=True)


@pytest.mark.parametrize(
    ("cuda", "mps", "best"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_a_gpu_is_used_where_there_is_one(monkeypatch, cuda, mps, best):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert hardware.best_device() == best
