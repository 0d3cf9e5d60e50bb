# yaml-language-server: $schema=policy.schema.json
#
# The guards that are off need a model or an endpoint. A policy that extends this one switches each on in a line:
#   - {name: toxicity, enabled: true}
#   - {name: topics, enabled: true, topics: [{name: billing, description: "Invoices, payments and refunds"}]}
# `siderail models pull` then fetches the local models.
description: Stops injection and masks secrets and personal data. Toxicity, topics and more are one line away.
extends: default
guards:
  # First, so that the judges after it see no names.
  - name: names
    type: pii
    entities: [person]
    positions: [input, tool_result, output]
    action: mask
    severity: medium
    enabled: false

  - name: toxicity
    type: toxicity
    positions: [input, output]
    stream: sentence
    severity: medium
    enabled: false

  # Needs `topics`.
  - name: topics
    type: topic
    positions: [input]
    message: Sorry, that is outside what I can help with. (id {id})
    severity: low
    enabled: false

  # Needs `context.documents` with each answer.
  - name: groundedness
    type: groundedness
    action: reask
    severity: medium
    enabled: false

  # Needs `llm: {base_url, model}`.
  - name: content-safety
    type: content_safety
    positions: [input, output]
    severity: high
    enabled: false
