"""A project, with a method for each step from questions to an evaluated model."""

import logging
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, Literal

from chainmark_client.connection import Connection
from chainmark_client.dataset import require_datasets, rows_of, to_dataset
from chainmark_client.jobs import Job
from chainmark_client.routes import Routes
from chainmark_client.rows import Row, Rows, read_rows, write_rows
from chainmark_client.waiting import Progress, wait

if TYPE_CHECKING:
    from datasets import Dataset

AnswerKind = Literal["yes_no", "choice", "number", "text", "math"]
# A thing's id, or the dict that the site returned for it.
Reference = int | Mapping[str, Any]

_NOT_JSON_LINES = {"csv", "huggingface"}
_LONGEST_ROUND_PAUSE = 15

logger = logging.getLogger("chainmark_client")


class Project(Routes):
    """One project, from `Client.project`. Paths lie under /api/v1/projects/SLUG/.

    A method that starts a job waits for it, each job for at most `timeout` seconds. Its other
    keyword arguments are the fields of its route, which the site's /api/v1/docs/ lists.
    """

    def __init__(self, connection: Connection, slug: str, *, progress: bool | None) -> None:
        super().__init__(connection, f"projects/{slug}/")
        self.slug, self._progress = slug, progress

    def __repr__(self) -> str:
        return f"<Project {self.slug} at {self._connection.site}>"

    def job(self, path: str) -> Job:
        """Find the job of something that was started earlier, such as `runs/7/`."""
        return Job(self, path, progress=self._progress)

    def start(self, path: str, /, **body: Any) -> Job:
        """Post to a route that starts a job, and return without waiting."""
        names = path.strip("/").split("/")
        match self.post(path, **body):
            case {"undo_job": _} if names[-1] == "undo":
                return self.job(path)
            case {"id": id, "job": _}:
                return self.job(f"{names[0]}/{id}/")
        raise ValueError(f"POST {path} was carried out, but has no job to wait for. Use post().")

    def import_rows(
        self,
        rows: "Iterable[Mapping[str, Any]] | Dataset",
        *,
        timeout: float | None = None,
        **options: Any,
    ) -> Row:
        """Import dicts or a data set, and return the import with its `report`."""
        with TemporaryFile() as file:
            write_rows(rows_of(rows), file)
            file.seek(0)
            started = self._upload("imports/", "rows.jsonl", file, options | {"encoding": "utf-8"})
        return self._finish_import(started, timeout)

    def import_file(
        self, path: str | PathLike[str], *, timeout: float | None = None, **options: Any
    ) -> Row:
        """Import any file that the site reads, and return the import with its `report`."""
        return self._finish_import(self.upload("imports/", path, **options), timeout)

    def generate(self, model: str, *, timeout: float | None = None, **fields: Any) -> Row:
        """Have a model write chains, and return the generation."""
        return self.start("generations/", model=model, **fields).wait(timeout)

    def open_round(self, **fields: Any) -> Row:
        """Make a round and open it. By default it has every chain that is in no other round."""
        draft = self.post("rounds/", **fields)
        return dict(self.post(f"rounds/{draft['id']}/move/", state="open"))

    def wait_for_round(self, round: Reference, *, timeout: float | None = None) -> Row:
        """Wait until a round is closed or its assignments are done, and return the round."""
        path = f"rounds/{_id(round)}/"
        latest: Row = {}

        def poll() -> Progress:
            latest.update(self.get(path))
            has_ended = _has_ended(latest)
            obstacles = [] if has_ended else self.get(f"{path}outlook/")["obstacles"]
            reasons = [each["message"] for each in obstacles if each["blocks"]]
            if latest["state"] == "draft":
                reasons.insert(0, "It is a draft, so nobody gets a chain.")
            done, total = latest["done"], latest["place_count"]
            return Progress(has_ended, done, total, latest["state"], " ".join(reasons))

        wait(
            poll,
            path=path,
            timeout=timeout,
            longest_pause=_LONGEST_ROUND_PAUSE,
            progress=self._progress,
        )
        return latest

    def snapshot(self, *, timeout: float | None = None, **selection: Any) -> Row:
        """Freeze a selection, by default all that counts, and return the snapshot."""
        if "rounds" in selection:
            selection["rounds"] = [_id(round) for round in selection["rounds"]]
        return self.start("snapshots/", selection=selection).wait(timeout)

    def export_rows(
        self,
        format: str = "chainmark",
        *,
        snapshot: Reference | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Rows:
        """Return a snapshot's rows in a format. By default the snapshot is a new one."""
        if format in _NOT_JSON_LINES:
            raise ValueError(f"The format {format!r} is a file. Save it with export_file().")
        path = self._export(format, snapshot, timeout, options)
        with TemporaryFile() as file:
            self._connection.download(f"{self._base}{path}", file)
            file.seek(0)
            return read_rows(file)

    def export_dataset(
        self,
        format: str = "chainmark",
        *,
        snapshot: Reference | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> "Dataset":
        """Return the rows of `export_rows` as a `datasets.Dataset`."""
        require_datasets()
        return to_dataset(self.export_rows(format, snapshot=snapshot, timeout=timeout, **options))

    def export_file(
        self,
        path: str | PathLike[str],
        format: str = "chainmark",
        *,
        snapshot: Reference | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Path:
        """Save a snapshot in a format, byte for byte as the site wrote it."""
        return self.download(self._export(format, snapshot, timeout, options), path)

    def train(
        self,
        method: str,
        *,
        snapshot: Reference | None = None,
        timeout: float | None = None,
        **fields: Any,
    ) -> Row:
        """Fine-tune a model, by default on a new snapshot, and return the run."""
        if snapshot is not None:
            fields["snapshot"] = _id(snapshot)
        return self.start("runs/", method=method, **fields).wait(timeout)

    def evaluate(self, run: Reference, *, timeout: float | None = None, **fields: Any) -> Row:
        """Measure a run on the test split, and return the evaluation with its `report`."""
        return self.start("evaluations/", run=_id(run), **fields).wait(timeout)

    def _finish_import(self, started: Row, timeout: float | None) -> Row:
        job = self.job(f"imports/{started['id']}/")
        finished = job.wait(timeout)
        # A script would otherwise pass over what was not stored.
        if (conflicts := finished["report"]["conflicts"])["count"]:
            message = "%s: Conflicts, in which the stored data was kept: %s. The first: %s"
            logger.warning(message, job.path, conflicts["count"], conflicts["listed"][0])
        return finished

    def _export(
        self, format: str, snapshot: Reference | None, timeout: float | None, options: Row
    ) -> str:
        """Have the file written, and return the path to download."""
        if format == "chainmark" and options:
            raise ValueError(f"The format 'chainmark' takes no {', '.join(options)}.")
        id = _id(self.snapshot(timeout=timeout) if snapshot is None else snapshot)
        # A snapshot's own file is in this format.
        if format == "chainmark":
            return f"snapshots/{id}/download/"
        job = self.start("exports/", snapshot=id, format=format, **options)
        for omission in job.wait(timeout)["left_out"]:
            logger.warning("%s: %s", job.path, omission)
        return f"{job.path}download/"


def _id(thing: Reference) -> Any:
    return thing["id"] if isinstance(thing, Mapping) else thing


def _has_ended(round: Row) -> bool:
    if round["state"] == "closed":
        return True
    # Anyone may yet take a qualification, and an empty round may be waiting for its first chain.
    is_unfilled = round["takes_new_chains"] and not round["place_count"]
    if round["state"] == "draft" or round["kind"] == "qualification" or is_unfilled:
        return False
    return bool(round["done"] >= round["place_count"])
