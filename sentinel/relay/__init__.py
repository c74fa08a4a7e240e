"""The relay process: its ports, its log, and the monitor as its child. It parses no body."""
