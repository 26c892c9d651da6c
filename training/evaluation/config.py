from dataclasses import dataclass, field


@dataclass(frozen=True)
class EvaluationConfig:
    """The settings of an evaluation. The form and the command take their help from here."""

    samples: int = field(
        default=5, metadata={"label": "Samples", "help": "Chains that vote in self-consistency."}
    )
    weight: float = field(
        default=0.5,
        metadata={
            "label": "Weight of a flawed chain",
            "help": "Its vote in weighted self-consistency, where a clean one has 1.",
        },
    )
    rounds: int = field(
        default=3, metadata={"label": "Rounds", "help": "The most times that a chain is refined."}
    )
    seed: int = field(
        default=0,
        metadata={"label": "Seed", "help": "It fixes the samples and the worked examples."},
    )
