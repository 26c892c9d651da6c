"""Pairs of texts as the tokens that a model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from training.batching import Lengths
from training.config import TrainingConfig
from training.examples import Pair

# The label of a token that adds nothing to the loss.
IGNORED = -100
# A truncated prompt keeps its last tokens, which ask for the reply.
_CUE = 8


class Example(TypedDict):
    input_ids: list[int]
    labels: list[int]
    weight: float


@dataclass(frozen=True)
class Encoded:
    examples: list[Example]
    truncated: int


def lengths_of(example: Example) -> Lengths:
    return len(example["input_ids"]), len(example["labels"])


def encode(
    pairs: Sequence[Pair], tokenizer: Any, config: TrainingConfig, *, is_seq2seq: bool, length: int
) -> Encoded:
    """Tokenise pairs for a model that takes `length` tokens."""
    if not pairs:
        return Encoded([], 0)
    prompts = tokenizer([pair.prompt for pair in pairs]).input_ids
    if is_seq2seq:
        targets = tokenizer(text_target=[pair.target for pair in pairs]).input_ids
        target_room = min(config.max_target_tokens, length)
        prompt_room = min(config.max_prompt_tokens, length)
    else:
        # One text that goes on from the prompt, and whose end the model must learn too.
        replies = tokenizer([f" {pair.target}" for pair in pairs], add_special_tokens=False)
        targets = [[*tokens, tokenizer.eos_token_id] for tokens in replies.input_ids]
        target_room = min(config.max_target_tokens, length // 2)
        prompt_room = min(config.max_prompt_tokens, length - target_room)

    examples, truncated = [], 0
    for pair, prompt, target in zip(pairs, prompts, targets, strict=True):
        truncated += len(prompt) > prompt_room or len(target) > target_room
        prompt, target = _shortened(prompt, prompt_room), target[:target_room]
        if not is_seq2seq:
            prompt, target = prompt + target, [IGNORED] * len(prompt) + target
        examples.append(Example(input_ids=prompt, labels=target, weight=pair.weight))
    return Encoded(examples, truncated)


def _shortened(prompt: list[int], room: int) -> list[int]:
    if len(prompt) <= room:
        return prompt
    cue = min(_CUE, room)
    return prompt[: room - cue] + prompt[-cue:]
