"""What a worker runs for the jobs of snapshots."""

from annotation.snapshots.freezing import freeze
from annotation.snapshots.models import Snapshot
from jobs.attempts import Attempt


def run_snapshot(attempt: Attempt) -> None:
    freeze(Snapshot.objects.get(job=attempt.job), attempt)
    with attempt.finishing():
        attempt.log("Frozen")
