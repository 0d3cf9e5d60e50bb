# yaml-language-server: $schema=policy.schema.json
guards:
  - name: secrets
    type: secrets
    positions: [input, tool_result, output]
    action: mask
