"""A benchmark's command line: the names of its parts, or none for all."""

import sys


def run_parts(parts, names, *arguments):
    if unknown := set(names) - parts.keys():
        sys.exit(f"unknown part {unknown.pop()}; choose from {', '.join(parts)}")
    for name in names or parts:
        print(f"\n## {name}\n", flush=True)
        parts[name](*arguments)
