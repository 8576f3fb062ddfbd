"""Serves function-URL (v2) events with WSGI and ASGI apps."""
