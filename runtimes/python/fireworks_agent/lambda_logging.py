"""The handler that Lambda's runtime puts on the root logger before a function loads."""

import functools
import logging
import sys
import time
from typing import Any

from .current_call import current_call

_FORMAT = "[%(levelname)s]\t%(asctime)s.%(msecs)03dZ\t%(aws_request_id)s\t%(message)s"


def install_root_handler() -> None:
    root = logging.getLogger()
    formatter = logging.Formatter(_FORMAT, "%Y-%m-%dT%H:%M:%S")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(formatter)
    handler.addFilter(_add_request_id)
    root.addHandler(handler)

    plain_config = logging.basicConfig

    @functools.wraps(plain_config)
    def basic_config(**settings: Any) -> None:
        """With a handler in place it would do nothing, and the lines that it asks for would be lost."""
        if root.handlers == [handler]:
            settings["force"] = True
        plain_config(**settings)

    logging.basicConfig = basic_config


def _add_request_id(record: logging.LogRecord) -> bool:
    call = current_call()
    record.aws_request_id = "" if call is None else call.activation_id
    return True
