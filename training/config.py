from dataclasses import dataclass, field
from math import ceil


@dataclass(frozen=True)
class TrainingConfig:
    """The settings of a run. The launch form and the command take their help from here."""

    epochs: int = field(
        default=2, metadata={"label": "Epochs", "help": "How often it goes through the examples."}
    )
    min_steps: int = field(
        default=30,
        metadata={
            "label": "Fewest steps",
            "help": "A handful of annotations is repeated until the run is this long.",
        },
    )
    max_steps: int | None = field(
        default=None,
        metadata={"label": "Most steps", "help": "Stop here, even in the middle of an epoch."},
    )
    batch_size: int = field(
        default=8,
        metadata={"label": "Batch size", "help": "Examples a step. Lower it if memory runs out."},
    )
    learning_rate: float = field(
        default=1e-4,
        metadata={
            "label": "Learning rate",
            "help": "Its peak, after the first tenth of the steps. Then it falls to zero.",
        },
    )
    max_prompt_tokens: int = field(
        default=384,
        metadata={"label": "Longest prompt", "help": "In tokens. A longer one is truncated."},
    )
    max_target_tokens: int = field(
        default=192,
        metadata={"label": "Longest target", "help": "In tokens. A longer one is truncated."},
    )

    def steps_for(self, examples: int) -> int:
        steps = max(self.epochs * ceil(examples / self.batch_size), self.min_steps)
        return min(steps, self.max_steps or steps)
