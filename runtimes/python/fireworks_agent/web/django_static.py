"""Serves a Django site's static files, which Django itself leaves to a web server in front of it."""

import importlib
import os
import sys
from typing import Any
from urllib.parse import unquote

from ..current_call import current_call
from ..handlers import Target


def with_static_files(app: Target, is_asgi: bool) -> Target:
    """Returns any other app as it is, and so too a site that serves its files itself, through WhiteNoise."""
    if "django.contrib.staticfiles" not in sys.modules:
        return app
    settings = importlib.import_module("django.conf").settings
    if not settings.configured or not settings.STATIC_URL or settings.STATIC_URL == settings.MEDIA_URL:
        return app
    if any(name.startswith("whitenoise.") for name in settings.MIDDLEWARE):
        return app
    handlers = importlib.import_module("django.contrib.staticfiles.handlers")
    finders = importlib.import_module("django.contrib.staticfiles.finders")
    views = importlib.import_module("django.views.static")
    usual: Any = handlers.ASGIStaticFilesHandler if is_asgi else handlers.StaticFilesHandler

    def find(name: str) -> str | None:
        """What the build has collected comes first, since its names may carry a hash."""
        if ".." in name.split("/") or name.startswith("/") or "\0" in name:
            return None
        collected = settings.STATIC_ROOT and os.path.join(settings.STATIC_ROOT, name)
        found: str | None = collected if collected and os.path.isfile(collected) else finders.find(name)
        return found if found and os.path.isfile(found) else None

    class Handler(usual):  # type: ignore[misc]
        def _should_handle(self, path: str) -> bool:
            """A path that is no file stays the site's own."""
            path = _without_prefix(path)
            return bool(super()._should_handle(path) and find(self.file_path(path)))

        def serve(self, request: Any) -> Any:
            folder, name = os.path.split(find(self.file_path(request.path_info)) or "")
            return views.serve(request, name, document_root=folder)

    handler: Target = Handler(app)
    return handler


def _without_prefix(path: str) -> str:
    call = current_call()
    return path if call is None else path.removeprefix(unquote(call.prefix))
