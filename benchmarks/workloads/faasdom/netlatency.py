"""Answers at once, as in FaaSdom's latency test."""


def main(params):
    return {"success": True, "payload": {"test": "latency test"}}
