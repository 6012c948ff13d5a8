# Generated from proto/ by scripts/generate-python-types.mjs.
from toolplane._wire import Operation
from toolplane.generated import messages


class Tools:
    list = Operation[messages.ListToolsRequest, messages.ToolList](
        "toolplane.v1.tools.list", messages.ToolList
    )
    """The tools that this caller may use, sorted by name."""
    call = Operation[messages.CallRequest, messages.CallResult](
        "toolplane.v1.tools.call", messages.CallResult
    )
    """Judges, limits, records, runs and scrubs one call."""
    batch = Operation[messages.BatchRequest, messages.BatchResults](
        "toolplane.v1.tools.batch", messages.BatchResults
    )
    """Runs the calls of one model reply, in order."""
    check = Operation[messages.CallRequest, messages.CheckResult](
        "toolplane.v1.tools.check", messages.CheckResult
    )
    """Says what policy would do with a call. Runs, counts and records nothing."""


class Calls:
    get = Operation[messages.CallReference, messages.CallResult](
        "toolplane.v1.calls.get", messages.CallResult
    )
    """A call's result, waiting for it up to wait_ms."""
    answer = Operation[messages.AnswerRequest, messages.CallResult](
        "toolplane.v1.calls.answer", messages.CallResult
    )
    """Answers the question of a call that is awaiting_input, then waits as Get does."""
    cancel = Operation[messages.CallReference, messages.CallResult](
        "toolplane.v1.calls.cancel", messages.CallResult
    )
    """Ends a call that is running or held."""


class Workspace:
    checkpoints = Operation[messages.CheckpointsRequest, messages.CheckpointPage](
        "toolplane.v1.workspace.checkpoints", messages.CheckpointPage
    )
    """The states that a workspace's files can be put back to, newest first."""
    restore = Operation[messages.RestoreRequest, messages.Restoration](
        "toolplane.v1.workspace.restore", messages.Restoration
    )
    """Puts a workspace's files back as they were before a call: all of them, or none."""


class Runs:
    claim = Operation[messages.ClaimRunRequest, messages.RunOffer](
        "toolplane.v1.runs.claim", messages.RunOffer
    )
    """Takes the oldest run that is ready, waiting for one up to wait_ms."""
    begin = Operation[messages.BeginRunRequest, messages.RunOffer](
        "toolplane.v1.runs.begin", messages.RunOffer
    )
    """Records a turn that the loop starts itself. It is a conflict while the session has another."""
    renew = Operation[messages.RenewRunRequest, messages.RunRenewal](
        "toolplane.v1.runs.renew", messages.RunRenewal
    )
    """Extends a lease, and says whether the run was cancelled. A lease that was lost is a conflict."""
    finish = Operation[messages.FinishRunRequest, messages.FinishedRun](
        "toolplane.v1.runs.finish", messages.FinishedRun
    )
    """Ends a run with its result or its error. Sending it again changes nothing."""
    cancel = Operation[messages.CancelRunsRequest, messages.CancelledRuns](
        "toolplane.v1.runs.cancel", messages.CancelledRuns
    )
    """Ends a run, or all the runs of a session, with their children."""


class Deliveries:
    claim = Operation[messages.ClaimDeliveryRequest, messages.DeliveryOffer](
        "toolplane.v1.deliveries.claim", messages.DeliveryOffer
    )
    """Takes the oldest message that is waiting for a chat, waiting for one up to wait_ms."""
    ack = Operation[messages.AckDeliveryRequest, messages.AckedDelivery](
        "toolplane.v1.deliveries.ack", messages.AckedDelivery
    )
    """Says that a delivery was sent, or why it was not. A lease that was lost is a conflict."""


class Sessions:
    append = Operation[messages.AppendSessionRequest, messages.AppendedSession](
        "toolplane.v1.sessions.append", messages.AppendedSession
    )
    """Adds to a session's transcript, for the session and memory tools."""


class Context:
    get = Operation[messages.ContextRequest, messages.PromptFiles](
        "toolplane.v1.context.get", messages.PromptFiles
    )
    """The files for an agent's prompt, as this user's agent has them."""
