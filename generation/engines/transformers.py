"""Runs a sequence-to-sequence or a causal model in this process."""

from collections.abc import Callable, Sequence

import torch

from generation import hardware
from generation.catalogue import UsableModel
from generation.checkpoints import Checkpoint, unknown_characters

SAMPLING = {"do_sample": True, "temperature": 0.7, "top_k": 40, "top_p": 1.0}


class TransformersEngine:
    def __init__(self, model: UsableModel, *, announce: Callable[[str], None]) -> None:
        announce(f"Fetching {model.name}")
        self.checkpoint = checkpoint = Checkpoint(model)
        device = hardware.best_device()
        dtypes = hardware.dtypes_for(device, is_seq2seq=checkpoint.is_seq2seq)
        checkpoint.require_room(device, bytes_each=dtypes[-1].itemsize, to="run")
        dtype = next(each for each in dtypes if checkpoint.fits(device, bytes_each=each.itemsize))
        checkpoint.download()

        announce(f"Loading {model.name} on {device.upper()}")
        self.tokenizer = checkpoint.load_tokenizer()
        # A causal model goes on from the last position, so that must not be padding.
        self.tokenizer.padding_side = "right" if checkpoint.is_seq2seq else "left"
        self.model = checkpoint.load_model(dtype).to(device)

    @property
    def settings(self) -> dict[str, str | None]:
        return {
            "engine": "transformers",
            "dtype": str(self.model.dtype).removeprefix("torch."),
            "revision": self.checkpoint.commit,
        }

    def fits(self, prompt: str, *, max_new_tokens: int) -> bool:
        reply = 0 if self.checkpoint.is_seq2seq else max_new_tokens
        return len(self.tokenizer(prompt).input_ids) + reply <= self.checkpoint.length

    def cannot_read(self, text: str) -> set[str]:
        return unknown_characters(self.tokenizer, text)

    def complete(
        self,
        prompts: Sequence[str],
        *,
        max_new_tokens: int,
        stop: Sequence[str],
        seed: int | None = None,
    ) -> list[str]:
        if not prompts:
            return []
        batch = self.tokenizer(
            list(prompts), padding=True, return_token_type_ids=False, return_tensors="pt"
        ).to(self.model.device)
        is_causal = not self.checkpoint.is_seq2seq
        if seed is not None:
            torch.manual_seed(seed)
        with torch.inference_mode():
            tokens = self.model.generate(
                **batch,
                max_new_tokens=max_new_tokens,
                **({"do_sample": False} if seed is None else SAMPLING),
                num_beams=1,
                pad_token_id=self.tokenizer.pad_token_id,
                # A sequence-to-sequence model ends its reply unaided.
                stop_strings=list(stop) if stop and is_causal else None,
                tokenizer=self.tokenizer,
            )
        if is_causal:
            tokens = tokens[:, batch.input_ids.shape[1] :]
        replies = self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [storable_reply(reply, stop) for reply in replies]


def storable_reply(text: str, stop: Sequence[str]) -> str:
    for sequence in stop:
        text = text.partition(sequence)[0]
    # A byte-level model can write NUL, which PostgreSQL cannot store.
    return text.strip().replace("\0", "\N{REPLACEMENT CHARACTER}")
