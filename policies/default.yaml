# yaml-language-server: $schema=policy.schema.json
description: Masks secrets and personal data, and keeps secrets out of tool calls.
guards:
  # First, so that the guards after it judge what a model would read.
  - name: hidden-text
    type: hidden_text
    action: mask

  - name: secrets
    type: secrets
    positions: [input, tool_result, output]
    action: mask
    severity: high

  # A tool given a mask would do the wrong thing with it, so the call is stopped instead.
  - name: secrets-in-tool-calls
    type: secrets
    positions: [tool_call]
    severity: critical

  - name: pii
    type: pii
    positions: [input, tool_result, output]
    action: mask
    severity: medium

  # An agent reads hundreds of results, so only one that is plainly an injection is stopped...
  - name: injection
    type: prompt_injection
    tool_threshold: 0.9
    severity: high

  # ...and a doubtful one goes on with a warning.
  - name: possible-injection
    type: prompt_injection
    positions: [tool_result]
    action: warn
    severity: low
