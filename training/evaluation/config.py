"""The settings of an evaluation."""

from dataclasses import dataclass

from generation.declaring import LARGEST_SEED, number, setting, switch
from generation.engines.names import AUTO, ENGINE_HELP, ENGINES

# Where there is no validation part to tune them on.
UNTUNED_WEIGHT = UNTUNED_THRESHOLD = 0.5


@dataclass(frozen=True)
class EvaluationConfig:
    on_validation: bool = switch(
        "Measure on the validation part",
        "To choose between runs and settings. The test split stays unseen.",
    )
    samples: int = number(5, "Samples", "Chains that vote in self-consistency.", within=(1, 64))
    weight: float | None = number(
        None,
        "Weight of a flawed chain",
        "Its vote, where a clean one has 1. By default the validation part picks it.",
        within=(0, 1),
    )
    rounds: int = number(
        3, "Rounds of refinement", "The most times that a chain is refined.", within=(1, 20)
    )
    by_probability: bool = switch(
        "Judge by probability",
        "The run finds an error where its probability passes a threshold, whatever it would write.",
    )
    threshold: float | None = number(
        None,
        "Threshold",
        "For judging by probability. By default the validation part picks it.",
        within=(0, 1),
    )
    engine: str = setting(AUTO, "Engine", ENGINE_HELP, choices=ENGINES)
    server: str = setting(
        "",
        "The run’s server",
        "The name of a model server that serves this run’s model, to ask in place of an engine.",
        max_length=60,
    )
    base_server: str = setting(
        "", "The base model’s server", "The same, for few_shot.", max_length=60
    )
    seed: int = number(
        0, "Seed", "It fixes the samples and the worked examples.", within=(0, LARGEST_SEED)
    )
