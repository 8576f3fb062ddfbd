"""The second argument of a Lambda-style handler."""

import sys
import time
from types import SimpleNamespace

from .channel import Header


class LambdaContext:
    def __init__(self, request: Header) -> None:
        name = request["functionName"]
        self.aws_request_id: str = request["activationId"]
        self.function_name: str = name
        self.function_version: str = request["functionVersion"]
        self.memory_limit_in_mb = str(request["memoryMb"])  # Text on Lambda too.
        self.invoked_function_arn = f"arn:aws:lambda:local:000000000000:function:{name}"
        self.log_group_name = f"/aws/lambda/{name}"
        self.log_stream_name: str = request["activationId"]
        self.identity = SimpleNamespace(cognito_identity_id=None, cognito_identity_pool_id=None)
        self.client_context = None
        self.tenant_id = None
        self._deadline_ms: float = request["deadline"]

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int(self._deadline_ms - time.time() * 1000))

    def log(self, message: object) -> None:
        sys.stdout.write(str(message))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if not name.startswith("_"))
        return f"LambdaContext({fields})"
