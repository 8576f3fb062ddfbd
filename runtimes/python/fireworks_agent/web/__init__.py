"""Serves WSGI and ASGI apps: over HTTP, and with the function-URL (v2) events of calls that are no requests."""
