"""Reads a provider's reply where no SDK does it."""

from typing import Any

import httpx2

from shared.llm.backend import ModelRequest
from shared.llm.provider_errors import status_error, unreadable_reply


def json_of(call: ModelRequest, response: httpx2.Response) -> Any:
    """Return a reply's JSON, or raise the `ProviderError` that it stands for."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        if response.is_success:
            raise unreadable_reply(call) from None
        body = response.text
    if not response.is_success:
        raise status_error(call, response.status_code, response.headers, body)
    return body
