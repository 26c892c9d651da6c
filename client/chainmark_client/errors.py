"""What the client raises. Keyword arguments have defaults so that an error can be unpickled."""

from collections.abc import Mapping, Sequence


class ChainmarkError(Exception):
    """The base of the client's errors."""

    # Whether the request was a write that the site may have stored all the same.
    may_have_happened = False

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class ApiError(ChainmarkError):
    """The site refused a request or failed at it. The message and the code are the site's own."""

    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        code: str = "",
        details: Sequence[Mapping[str, str]] = (),
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.details = status, code, list(details)
        self.retry_after = retry_after


class UnexpectedReply(ChainmarkError):
    """Something other than Chainmark's API answered, such as a proxy or a sign-in page."""

    def __init__(self, message: str, *, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class ConnectionFailed(ChainmarkError):
    """No whole reply arrived. If `was_sent` is false, the request never left."""

    def __init__(self, message: str, *, was_sent: bool = True) -> None:
        super().__init__(message)
        self.was_sent = was_sent


class JobFailed(ChainmarkError):
    """A job ended early. The message is the site's own, and `code` is `failed` or `cancelled`."""

    def __init__(
        self, message: str, *, code: str = "failed", path: str = "", log: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.code, self.path, self.log = code, path, list(log)


class WaitTimeout(ChainmarkError, TimeoutError):
    """A wait ran out of time. The job or round at `path` goes on."""

    def __init__(self, message: str, *, path: str = "") -> None:
        super().__init__(message)
        self.path = path
