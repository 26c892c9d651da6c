"""Background work on the site."""

from chainmark_client.errors import JobFailed
from chainmark_client.routes import Routes
from chainmark_client.rows import Row
from chainmark_client.waiting import Progress, wait

_LONGEST_PAUSE = 2
_NO_WORKER = "No worker is running for this job. Start one with `chainmark worker`."


class Job:
    """The job that makes the thing at `path` in a project, such as `runs/7/`."""

    def __init__(self, project: Routes, path: str, *, progress: bool | None) -> None:
        self._project, self._progress = project, progress
        self.path = f"{path.strip('/')}/"

    def __repr__(self) -> str:
        return f"<Job {self.path}>"

    def status(self) -> Row:
        """Return its `state`, `activity`, `done`, `total` and `failure`."""
        # An undo is a second job of its import, and has no routes of its own.
        if self.path.endswith("/undo/"):
            status: Row | None = self._result()["undo_job"]
            if status is None:
                raise ValueError(f"No undo has been started at {self.path}.")
            return status
        return dict(self._project.get(f"{self.path}job/"))

    def cancel(self) -> None:
        self._project.post(f"{self.path}job/cancel/")

    def retry(self) -> "Job":
        """Have the rest of a failed or cancelled job done."""
        self._project.post(f"{self.path}job/retry/")
        return self

    def wait(self, timeout: float | None = None) -> Row:
        """Return what the job made, or raise `JobFailed`. A time-out does not cancel the job."""
        status: Row = {}

        def poll() -> Progress:
            status.update(self.status())
            return Progress(
                has_ended=status["state"] in ("done", "failed", "cancelled"),
                done=status["done"],
                total=status["total"],
                activity=status["activity"] or status["state"],
                obstacle=_NO_WORKER if status.get("lacks_worker") else "",
            )

        try:
            wait(
                poll,
                path=self.path,
                timeout=timeout,
                longest_pause=_LONGEST_PAUSE,
                progress=self._progress,
            )
        except BaseException as error:
            error.add_note(f"The job was not cancelled. To wait: project.job({self.path!r}).wait()")
            raise
        if status["state"] != "done":
            raise JobFailed(
                status["failure"] or "The job was cancelled.",
                code=status["state"],
                path=self.path,
                log=[line["text"] for line in status.get("log", ())],
            )
        return self._result()

    def _result(self) -> Row:
        return dict(self._project.get(self.path.removesuffix("undo/")))
