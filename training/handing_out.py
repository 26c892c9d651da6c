from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from accounts.models import User
from accounts.refusal import Refusal
from annotation.log.recording import Kind, record
from training.archive import zipped
from training.models import Run


def hand_out_model(run: Run, *, by: User) -> StreamingHttpResponse:
    """Its model as a ZIP file. It is logged as an export, since a model holds what it learned."""
    if not run.folder:
        raise Refusal(f"{run} has made no model. Its job says how far that is.")
    pieces = zipped(run.folder)
    record(run.project, Kind.EXPORT, f"Exported the model {run.model_name}", by=by)
    headers = {"Content-Disposition": content_disposition_header(True, f"{run.model_name}.zip")}
    return StreamingHttpResponse(pieces, "application/zip", headers=headers)
