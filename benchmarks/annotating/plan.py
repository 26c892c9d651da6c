"""How much a run measures, and with what."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sizes:
    chains: int
    cycles: int
    cycles_in_a_browser: int
    cycles_for_each_of_a_crowd: int
    few_chains: int
    many_chains: int
    team: int
    team_seconds: int
    training_seconds: int


FULL = Sizes(
    # As many as the study's StrategyQA chains.
    chains=1_565,
    cycles=100,
    cycles_in_a_browser=10,
    cycles_for_each_of_a_crowd=25,
    few_chains=1_000,
    many_chains=1_000_000,
    team=400,
    team_seconds=60,
    training_seconds=15,
)
QUICK = Sizes(
    chains=300,
    cycles=10,
    cycles_in_a_browser=3,
    cycles_for_each_of_a_crowd=2,
    few_chains=100,
    many_chains=2_000,
    team=40,
    team_seconds=10,
    training_seconds=5,
)


@dataclass(frozen=True)
class Plan:
    sizes: Sizes
    runs: int
    postgresql: str
    environments: Path
    chromium: str | None

    @property
    def servers(self) -> list[str]:
        """One for each database that Chainmark is measured on. SQLite needs none."""
        return ["", self.postgresql] if self.postgresql else [""]
