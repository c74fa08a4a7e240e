# Puts the simulated model in place of yours, and breaks it: docker compose -f compose.yaml -f demo.yaml up
services:
  sentinel:
    command: [demo, "--listen=0.0.0.0:8080", "--admin=0.0.0.0:9464", --duration=15m]
    restart: "no"
