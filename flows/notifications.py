"""The hook that reports a failed or partial run to the log of `serve` and to the webhook."""

import html
import sys
from datetime import UTC
from pathlib import Path
from typing import Any

import httpx
from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State

from pollhouse.errors import PublishedWithAlertsError
from pollhouse.pipeline.run_log import find_published_run, format_run_id
from pollhouse.settings import load_settings
from pollhouse.warehouse.workspace import Workspace

_WEBHOOK_TIMEOUT_SECONDS = 10


def notify_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Report why `flow_run` failed or crashed."""
    parameters = flow_run.parameters.get("request", flow_run.parameters)
    workspace = Workspace(Path(parameters["warehouse"]))
    # A run whose process died has only a message.
    error = state.result(raise_on_failure=False) if state.data else None
    is_published = isinstance(error, PublishedWithAlertsError)
    if not is_published and flow_run.start_time:
        start_id = format_run_id(flow_run.start_time.astimezone(UTC))
        is_published = find_published_run(workspace, start_id) is not None
    cause = str(error or "") or str(state.message)
    if flow_run.deployment_id:
        # A scheduled run's output appears only in the log of `serve`.
        print(_format_notification(workspace, cause, is_published=is_published), file=sys.stderr)
    notify_webhook(workspace, cause, is_published=is_published)


def notify_webhook(workspace: Workspace, cause: str, *, is_published: bool) -> None:
    """Post `cause` to the `webhook` setting's URL, if there is one."""
    webhook = load_settings(workspace.settings_path).webhook
    if not webhook:
        return
    text = _format_notification(workspace, cause, is_published=is_published)
    # Slack reads <...> as a mention or a link, and decodes exactly the entities for &, < and >.
    payload = {"text": html.escape(text, quote=False)}
    try:
        response = httpx.post(webhook.get_secret_value(), json=payload, timeout=_WEBHOOK_TIMEOUT_SECONDS)
        response.raise_for_status()
    except Exception as error:
        # The error's message would contain the URL, which is a secret.
        print(f"The webhook request failed with {type(error).__name__}.", file=sys.stderr)


def _format_notification(workspace: Workspace, cause: str, *, is_published: bool) -> str:
    outcome = "published with alerts" if is_published else "failed"
    return f"pollhouse {outcome}: {workspace.warehouse_path}\n{cause}"
