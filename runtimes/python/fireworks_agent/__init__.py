"""Runs one Python function for the host. packages/core/src/agent-protocol.ts defines what they say."""
