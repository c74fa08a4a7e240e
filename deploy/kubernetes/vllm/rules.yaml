# The built-in rules, with your changes laid over them by name and field. Run `sentinel rules check` on it, and apply:
# it reloads with no restart.
version: 1
extends: default
# rules:
#   - {name: ContextRecallLow, below: 90%}
#   - {name: PromptDigitsHigh, enabled: false}
