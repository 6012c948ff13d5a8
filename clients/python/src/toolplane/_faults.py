from toolplane.generated.messages import ErrorCode


class Fault(Exception):
    """A request that Toolplane turned away, or that did not reach it."""

    def __init__(self, code: ErrorCode, message: str, retry_after_ms: int | None = None) -> None:
        super().__init__(code, message, retry_after_ms)
        self.code: ErrorCode = code
        self.message = message
        self.retry_after_ms = retry_after_ms

    def __str__(self) -> str:
        return self.message


class Silence(Fault):
    """No reply came, so the request may or may not have been carried out."""

    @classmethod
    def after(cls, cause: object) -> "Silence":
        return cls("unavailable", f"Toolplane did not answer: {message_of(cause)}.")


def is_transient(code: str | None) -> bool:
    return code in ("unavailable", "overloaded")


def message_of(error: object) -> str:
    return str(error) or type(error).__name__
