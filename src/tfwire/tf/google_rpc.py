"""`google.rpc.Status` and its standard details, which a failed call may carry."""

from __future__ import annotations

from .._core import INT32, INT64, STRING, Message, field, mapping, message, repeated
from .well_known import Any, Duration

_field = field  # For a message that has a field of this name.


@message("google.rpc.Status")
class Status(Message):
    """How a call ended."""

    code: int = field(1, INT32)
    message: str = field(2, STRING)
    details: list[Any] = repeated(3, Any)


@message("google.rpc.ErrorInfo")
class ErrorInfo(Message):
    """The cause, as a constant that is unique within its domain."""

    reason: str = field(1, STRING)
    domain: str = field(2, STRING)
    metadata: dict[str, str] = mapping(3, STRING, STRING)


@message("google.rpc.RetryInfo")
class RetryInfo(Message):
    """How long to wait before trying again."""

    retry_delay: Duration | None = field(1, Duration)


@message("google.rpc.DebugInfo")
class DebugInfo(Message):
    """The server's stack."""

    stack_entries: list[str] = repeated(1, STRING)
    detail: str = field(2, STRING)


@message("google.rpc.QuotaFailure")
class QuotaFailure(Message):
    """The quotas that were exceeded."""

    @message("google.rpc.QuotaFailure.Violation")
    class Violation(Message):
        """One quota."""

        subject: str = field(1, STRING)
        description: str = field(2, STRING)
        api_service: str = field(3, STRING)
        quota_metric: str = field(4, STRING)
        quota_id: str = field(5, STRING)
        quota_dimensions: dict[str, str] = mapping(6, STRING, STRING)
        quota_value: int = field(7, INT64)
        future_quota_value: int | None = field(8, INT64, optional=True)

    violations: list[Violation] = repeated(1, Violation)


@message("google.rpc.PreconditionFailure")
class PreconditionFailure(Message):
    """The conditions that did not hold."""

    @message("google.rpc.PreconditionFailure.Violation")
    class Violation(Message):
        """One condition."""

        type: str = field(1, STRING)
        subject: str = field(2, STRING)
        description: str = field(3, STRING)

    violations: list[Violation] = repeated(1, Violation)


@message("google.rpc.LocalizedMessage")
class LocalizedMessage(Message):
    """Words for the user, in one language."""

    locale: str = field(1, STRING)
    message: str = field(2, STRING)


@message("google.rpc.BadRequest")
class BadRequest(Message):
    """The fields of the request that were wrong."""

    @message("google.rpc.BadRequest.FieldViolation")
    class FieldViolation(Message):
        """One field."""

        field: str = _field(1, STRING)
        description: str = _field(2, STRING)
        reason: str = _field(3, STRING)
        localized_message: LocalizedMessage | None = _field(4, LocalizedMessage)

    field_violations: list[FieldViolation] = repeated(1, FieldViolation)


@message("google.rpc.RequestInfo")
class RequestInfo(Message):
    """What identifies the request in the server's logs."""

    request_id: str = field(1, STRING)
    serving_data: str = field(2, STRING)


@message("google.rpc.ResourceInfo")
class ResourceInfo(Message):
    """The resource that the call was about."""

    resource_type: str = field(1, STRING)
    resource_name: str = field(2, STRING)
    owner: str = field(3, STRING)
    description: str = field(4, STRING)


@message("google.rpc.Help")
class Help(Message):
    """Where to read more."""

    @message("google.rpc.Help.Link")
    class Link(Message):
        """One page."""

        description: str = field(1, STRING)
        url: str = field(2, STRING)

    links: list[Link] = repeated(1, Link)
