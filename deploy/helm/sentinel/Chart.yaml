apiVersion: v2
name: sentinel
description: A standalone Sentinel in front of a hosted LLM API
version: 0.1.0
appVersion: 0.1.0
