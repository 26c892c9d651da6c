"""The settings of a generation."""

from dataclasses import dataclass

from generation.declaring import LARGEST_SEED, number, setting, switch
from generation.engines.interface import TEMPERATURE
from generation.engines.names import AUTO, ENGINE_HELP, ENGINES


@dataclass(frozen=True)
class GenerationConfig:
    chains: int = number(
        1,
        "Chains for each question",
        "More than one are sampled, and duplicates are dropped.",
        within=(1, 32),
    )
    sample: bool = switch("Sample", "Even for one chain. Otherwise it takes the likeliest words.")
    temperature: float = number(
        TEMPERATURE, "Temperature", "Of sampling. Higher is more varied.", within=(0.05, 2)
    )
    seed: int = number(0, "Seed", "It fixes the samples.", within=(0, LARGEST_SEED))
    max_new_tokens: int = number(
        128, "Longest chain", "In tokens. A longer one is cut off.", within=(1, 4_096)
    )
    engine: str = setting(AUTO, "Engine", ENGINE_HELP, choices=ENGINES)

    @property
    def is_sampled(self) -> bool:
        return self.sample or self.chains > 1
