"""What the study trains. Each set-up meets the test split once, with its method's defaults."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.study import splits

SMALL, BASE = "google/flan-t5-small", "google/flan-t5-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Dataset:
    label: str
    # From the data's folder to files of rows, each with its split.
    parts: Callable[[Path], splits.Parts]
    answer_kind: str


DATASETS = {
    "sports": Dataset("Sports", splits.sports, "yes_no"),
    "strategyqa": Dataset("StrategyQA", splits.strategyqa, "yes_no"),
    "processbench": Dataset("ProcessBench", splits.processbench, "math"),
    "mistake": Dataset("BIG-Bench Mistake", splits.big_bench_mistake, "text"),
}


@dataclass(frozen=True)
class SetUp:
    dataset: str
    model: str
    method: str
    # Flags of `chainmark train`, and of `chainmark evaluate`.
    training: str = ""
    evaluation: str = ""


CONTROLS, CURVE, NO_VOTES = "--controls", "--learning-curve", "--skip-votes"
# Under one epoch, to keep the two set-ups with the most examples short on a CPU.
SHORT = "--max-steps 300"

SET_UPS = {
    "sports-multitask": SetUp("sports", SMALL, "multitask", "--as-published"),
    "sports-refinement": SetUp("sports", SMALL, "refinement", "--as-published"),
    "sports-untrained": SetUp("sports", BASE, "memory", "--untrained", f"{CONTROLS} {CURVE}"),
    "sports-memory": SetUp("sports", BASE, "memory", evaluation=CONTROLS),
    "sports-decomposition": SetUp("sports", SMALL, "decomposition"),
    "sports-verifier": SetUp("sports", MINILM, "verifier", evaluation=NO_VOTES),
    "strategyqa-multitask": SetUp("strategyqa", SMALL, "multitask", SHORT, NO_VOTES),
    "strategyqa-untrained": SetUp("strategyqa", BASE, "memory", "--untrained"),
    "strategyqa-memory": SetUp("strategyqa", SMALL, "memory"),
    "strategyqa-decomposition": SetUp("strategyqa", SMALL, "decomposition", SHORT),
    "strategyqa-verifier": SetUp("strategyqa", MINILM, "verifier"),
    "processbench-verifier": SetUp("processbench", MINILM, "verifier", evaluation=NO_VOTES),
    "mistake-verifier": SetUp("mistake", MINILM, "verifier", evaluation=NO_VOTES),
}


@dataclass(frozen=True)
class Arm:
    """One way to run the simulated task."""

    # The share of the scripted annotations that is faulty.
    faulty: float = 0
    # If not, no annotator is shown a reference, and every annotation is taught.
    is_checked: bool = True
    model: str = SMALL
    last_evaluation: str = ""


# As large a share as fails a check in the study's StrategyQA file.
FAULTY = 0.37

ARMS = {
    "simulated-careful": Arm(last_evaluation=CONTROLS),
    "simulated-faulty": Arm(FAULTY, is_checked=False),
    "simulated-checked": Arm(FAULTY),
}
