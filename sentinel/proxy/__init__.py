"""The relay: bytes pass through unchanged, and a bounded copy is handed on."""
