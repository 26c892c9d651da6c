from django.http import HttpRequest

from jobs.lifecycle import cancel, retry
from jobs.models import Job


def control(request: HttpRequest, job: Job) -> None:
    """Carry out a button of the job's panel, which posts to the page that shows the job."""
    if request.POST.get("job") == "cancel":
        cancel(job)
    elif request.POST.get("job") == "retry":
        retry(job)
