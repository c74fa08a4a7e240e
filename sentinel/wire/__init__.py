"""API dialects: bytes to a neutral prompt and reply, and back. No I/O."""
