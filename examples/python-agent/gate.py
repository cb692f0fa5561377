"""A client of skillgate's HTTP API. It needs only the standard library."""

import json
import urllib.request
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

# Longer than the engine's own deadline, so that its decision arrives first.
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Decision:
    """Whether to go on, and what to tell the model."""

    stops: bool
    feedback: str


class Gate:
    """One session of an agent that works in `cwd`."""

    def __init__(self, url: str, token: str, cwd: Path) -> None:
        self._url = url.rstrip("/") + "/v1/decide"
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._session = {"session": str(uuid.uuid4()), "cwd": str(cwd.resolve())}
        # The server is on this machine, and a proxy must not see the token.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send(self, event: str, fields: Mapping[str, object] | None = None) -> Decision:
        """Report an event. Without a decision, the answer is to stop."""
        body = json.dumps({"event": event, **self._session, **(fields or {})}).encode()
        request = urllib.request.Request(self._url, body, self._headers)
        try:
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                decision = json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            return Decision(stops=True, feedback=f"skillgate gave no decision: {error}")
        lines = [
            f"{finding['rule']}: {finding['reason']} {finding.get('fix', '')}".strip()
            for finding in decision["findings"]
            if finding["effect"] != "allow"
        ]
        if "context" in decision:
            lines.append(decision["context"])
        # This agent has no user to ask, so "ask" stops it too.
        return Decision(decision["effect"] not in ("allow", "warn"), "\n".join(lines))
