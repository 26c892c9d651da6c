from rest_framework.response import Response

from accounts.api.errors import ApiError, Detail
from accounts.api.views import ViewSet
from annotation.annotations.entering import NotReady
from annotation.editor.drafts import Stale


class ReportsProblems(ViewSet):
    """Gives codes of their own to the refusals that a program can act on."""

    def handle_exception(self, exception: Exception) -> Response:
        if isinstance(exception, NotReady):
            problems = exception.problems
            code = "blocked" if any(problem.blocks for problem in problems) else "unconfirmed"
            details = [Detail(field="work", code=each.id, message=each.advice) for each in problems]
            exception = ApiError(409, code, str(exception), details)
        elif isinstance(exception, Stale):
            message = f"This draft is now at version {exception.version}. Read it again."
            exception = ApiError(409, "stale", message)
        return super().handle_exception(exception)
