"""The second argument of a Lambda-style handler."""

import json
import os
import sys
import time
from types import SimpleNamespace

from .channel import Header


class LambdaContext:
    def __init__(self, request: Header) -> None:
        name = request["functionName"]
        region = os.environ.get("AWS_REGION", "us-east-1")
        self.aws_request_id: str = request["activationId"]
        self.function_name: str = name
        self.function_version: str = request["functionVersion"]
        self.memory_limit_in_mb = str(request["memoryMb"])  # Text on Lambda too.
        self.invoked_function_arn = f"arn:aws:lambda:{region}:000000000000:function:{name}"
        self.log_group_name = f"/aws/lambda/{name}"
        self.log_stream_name = os.environ.get("AWS_LAMBDA_LOG_STREAM_NAME", self.aws_request_id)
        self.identity = SimpleNamespace(cognito_identity_id=None, cognito_identity_pool_id=None)
        self.client_context = _client_context(request.get("env", {}).get("FW_CLIENT_CONTEXT"))
        self.tenant_id = None
        self._deadline_ms: float = request["deadline"]

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int(self._deadline_ms - time.time() * 1000))

    def log(self, message: object) -> None:
        sys.stdout.write(str(message))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if not name.startswith("_"))
        return f"LambdaContext({fields})"


def _client_context(text: str | None) -> SimpleNamespace | None:
    if text is None:
        return None
    given = json.loads(text)
    client = given.get("client")
    fields = ("installation_id", "app_title", "app_version_name", "app_version_code", "app_package_name")
    described = SimpleNamespace(**{name: client.get(name) for name in fields}) if isinstance(client, dict) else None
    return SimpleNamespace(custom=given.get("custom"), env=given.get("env"), client=described)
