"""What the engines that run a model in this process have in common: its tokenizer."""

from generation.checkpoints import Checkpoint, unknown_characters

Tokens = list[int]


class LocalEngine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        checkpoint.download()
        self.checkpoint = checkpoint
        self.tokenizer = checkpoint.load_tokenizer()

    def fits(self, prompt: str, *, max_new_tokens: int) -> bool:
        reply = 0 if self.checkpoint.is_seq2seq else max_new_tokens
        return len(self._encode(prompt)) + reply <= self.checkpoint.length

    def cannot_read(self, text: str) -> set[str]:
        return unknown_characters(self.tokenizer, text)

    def _encode(self, prompt: str) -> Tokens:
        return list(self.tokenizer(prompt).input_ids)

    def _encode_opening(self, opening: str) -> Tokens:
        """As training does: a causal model's reply follows its prompt after a space."""
        text = opening if self.checkpoint.is_seq2seq else f" {opening}"
        return list(self.tokenizer(text, add_special_tokens=False).input_ids)

    def _decode(self, tokens: Tokens) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))
