"""The job: a snapshot in, a fine-tuned model out."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from django.conf import settings

from accounts.refusal import Refusal
from annotation.questions.holding_out import claim_for_training
from annotation.snapshots.freezing import freeze
from annotation.text.counts import counted
from generation.catalogue import add_trained_model, find_model
from generation.checkpoints import Checkpoint, unknown_characters
from generation.engines.loading import unload
from generation.folders import delete_folder, store_folder, write_notes
from jobs.attempts import Attempt, Superseded
from training.encoding import Encoded
from training.examples import ANSWER_TEMPLATE, Method, training_pairs
from training.finetuning import FineTuning
from training.models import Run


def run_training(attempt: Attempt) -> None:
    run = attempt.job.run
    freeze(run.snapshot, attempt)
    # The model comes first: a run that cannot load it must not mark questions as trained on.
    tuning = _load(attempt, run)
    encoded = _examples(attempt, run, tuning)

    def record_loss(step: int, loss: float) -> None:
        attempt.check()
        run.losses.append([step, round(loss, 4)])
        run.save(update_fields=["losses"])

    attempt.begin("Training")
    with _scratch_folder(run) as local:
        tuning.train(encoded, local, on_step=attempt.report, on_loss=record_loss)
        attempt.begin("Storing the model")
        _keep(attempt, run, local)


def _load(attempt: Attempt, run: Run) -> FineTuning:
    attempt.begin(f"Loading {run.base_model}")
    attempt.report(0, 0)
    # This process may still hold the model of a generation.
    unload()
    base = Checkpoint(find_model(run.project, run.base_model))
    tuning = FineTuning(base, run.config, seed=run.seed)

    attempt.check()
    run.base_revision = base.commit or ""
    run.hardware = f"{tuning.device.upper()}, {'bf16' if tuning.uses_bf16 else 'fp32'}"
    run.losses = []
    run.save(update_fields=["base_revision", "hardware", "losses"])
    return tuning


def _examples(attempt: Attempt, run: Run, tuning: FineTuning) -> Encoded:
    records = claim_for_training(run.project, run.snapshot.records())
    if not (pairs := list(training_pairs(records, Method(run.method)))):
        raise Refusal(
            f"{run.snapshot} gives no examples. Training needs an annotation of a question in the "
            "train split, and refinement one whose correction has an answer."
        )
    encoded = tuning.encode(pairs)
    run.example_count, run.truncated_count = len(pairs), encoded.truncated
    run.save(update_fields=["example_count", "truncated_count"])

    attempt.log(f"{counted(len(pairs), 'example')}, {encoded.truncated:,} of them truncated.")
    characters = {character for pair in pairs for character in pair.prompt + pair.target}
    if unknown := sorted(unknown_characters(tuning.tokenizer, " ".join(characters))):
        attempt.log(f"The model can neither read nor write: {' '.join(unknown[:40])}")
    return encoded


def _keep(attempt: Attempt, run: Run, local: Path) -> None:
    # Chains carry this name into exports, where another site's run may have the same number.
    run.model_name = f"run-{run.pk}-{token_hex(2)}"
    run.folder = f"models/{run.model_name}"
    write_notes(
        local,
        template=ANSWER_TEMPLATE if run.writes_chains else None,
        method=run.method,
        base_model=run.base_model,
        base_revision=run.base_revision,
        snapshot_sha256=run.snapshot.sha256,
        settings=run.settings,
        seed=run.seed,
    )
    store_folder(local, run.folder)
    try:
        with attempt.finishing():
            run.save(update_fields=["model_name", "folder"])
            if run.writes_chains:
                add_trained_model(
                    project=run.project,
                    name=run.model_name,
                    description=f"trained here from {run.base_model}",
                    folder=run.folder,
                )
    except Superseded:
        delete_folder(run.folder)
        raise


@contextmanager
def _scratch_folder(run: Run) -> Iterator[Path]:
    """A place in the home: the system's temporary folder is often too small for a model."""
    folder = settings.HOME / "scratch" / f"run-{run.pk}"
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
