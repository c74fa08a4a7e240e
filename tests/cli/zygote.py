"""Runs each `sentinel` command in a fork of one process, since the imports take longer than most commands do.

It is given a listening socket, and ends when its standard input closes.
"""

import gc
import json
import os
import select
import signal
import socket
import sys

from sentinel.cli.main import build_app, main
from sentinel.store.rules import load_rules


def run(connection):
    with connection.makefile() as lines:
        job = json.loads(lines.readline())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.alarm(200)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    for descriptor, path in enumerate(job["outputs"], 1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    sys.argv[1:], status = job["words"], 0
    try:
        main()
    except SystemExit as stop:
        status = stop.code
    sys.stdout.flush()
    sys.stderr.flush()
    connection.sendall(str(status).encode())


if __name__ == "__main__":
    build_app()
    load_rules(None)
    gc.freeze()  # A collection in a fork would copy every page that it scans.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=int(sys.argv[1]))
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as accepted:
            if os.fork() == 0:
                try:
                    run(accepted)
                finally:
                    os._exit(0)
