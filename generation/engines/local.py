"""What the engines that run a model in this process have in common: its tokenizer."""

from generation.checkpoints import Checkpoint, unknown_characters
from generation.framing import Framing, Tokens


class LocalEngine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        checkpoint.download()
        self.checkpoint = checkpoint
        self.tokenizer = checkpoint.load_tokenizer()
        self.framing = Framing(self.tokenizer, is_seq2seq=checkpoint.is_seq2seq)

    def fits(self, prompt: str, *, max_new_tokens: int) -> bool:
        [tokens] = self.framing.prompts([prompt])
        reply = 0 if self.checkpoint.is_seq2seq else max_new_tokens
        return len(tokens) + reply <= self.checkpoint.length

    def cannot_read(self, text: str) -> set[str]:
        return unknown_characters(self.tokenizer, text)

    def _decode(self, tokens: Tokens) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))
