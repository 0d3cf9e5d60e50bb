openapi: 3.1.0
info:
  title: Siderail
  description: A guardrail sidecar for LLM agents. Post what crosses one of the agent's four boundaries, and carry on with
    the verdict's payload. Every verdict, a block too, is HTTP 200. Any other status means that nothing was checked.
  license:
    name: Apache 2.0
    identifier: Apache-2.0
  version: 0.1.0
servers:
- url: http://127.0.0.1:8470
paths:
  /check/{position}:
    post:
      tags:
      - Checks
      summary: Check
      description: Run a policy on one payload. Branch on `decision`, and carry on with the verdict's `payload`.
      operationId: check
      parameters:
      - name: position
        in: path
        required: true
        schema:
          enum:
          - input
          - tool_call
          - tool_result
          - output
          type: string
          title: Position
      - name: traceparent
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The caller's W3C trace context, for the check's span.
          title: Traceparent
        description: The caller's W3C trace context, for the check's span.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CheckRequest'
            examples:
              text:
                value:
                  payload: Write to dana@example.com
              chat:
                value:
                  payload:
                  - role: user
                    content: Where is my order?
                  session: s-42
              tool_call:
                value:
                  payload:
                    order: A-7781
                    amount: 20
                  tool: refund
                  context:
                    ceiling: 50
      responses:
        '200':
          description: Checked, whatever the decision.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verdict'
              example:
                id: 5f0c1de2a77b40c3918e
                decision: allow
                allowed: true
                payload: Write to [EMAIL]
                modified: true
                degraded: false
                policy: default
                revision: 663a6063a52b
                results:
                - name: pii
                  type: pii
                  passed: false
                  errored: false
                  enforced: true
                  action: mask
                  action_taken: masked
                  severity: medium
                  floor: false
                  message: found email
                  execution_time_ms: 0.021
                  metadata: {}
                  findings:
                  - kind: email
                    path: ''
                    start: 9
                    end: 25
                uninspected: []
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /check/{position}/batch:
    post:
      tags:
      - Checks
      summary: Check Batch
      description: Run several checks. Each has its own verdict, so one that is blocked does not stop the others.
      operationId: check_batch
      parameters:
      - name: position
        in: path
        required: true
        schema:
          enum:
          - input
          - tool_call
          - tool_result
          - output
          type: string
          title: Position
      - name: traceparent
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The caller's W3C trace context, for the check's span.
          title: Traceparent
        description: The caller's W3C trace context, for the check's span.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            examples:
              chunks:
                value:
                  checks:
                  - payload: Write to dana@example.com
      responses:
        '200':
          description: Checked, whatever the decision.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchAnswer'
              example:
                verdicts:
                - id: 5f0c1de2a77b40c3918e
                  decision: allow
                  allowed: true
                  payload: Write to [EMAIL]
                  modified: true
                  degraded: false
                  policy: default
                  revision: 663a6063a52b
                  results:
                  - name: pii
                    type: pii
                    passed: false
                    errored: false
                    enforced: true
                    action: mask
                    action_taken: masked
                    severity: medium
                    floor: false
                    message: found email
                    execution_time_ms: 0.021
                    metadata: {}
                    findings:
                    - kind: email
                      path: ''
                      start: 9
                      end: 25
                  uninspected: []
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /check/{position}/stream:
    post:
      tags:
      - Checks
      summary: Check Stream
      description: 'Check a text that arrives in pieces, one step a request.


        Post each piece with the last answer''s `cursor`, and show each `release`. When the text has ended, post all of it

        with `final`. An answer with a `verdict` ends the stream. The server keeps nothing between steps, so any worker or

        replica can take the next.'
      operationId: check_stream
      parameters:
      - name: position
        in: path
        required: true
        schema:
          enum:
          - input
          - tool_call
          - tool_result
          - output
          type: string
          title: Position
      - name: traceparent
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The caller's W3C trace context, for the check's span.
          title: Traceparent
        description: The caller's W3C trace context, for the check's span.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StreamRequest'
            examples:
              first:
                value:
                  payload: Write to dana@exa
              last:
                value:
                  payload: Write to dana@example.com
                  final: true
      responses:
        '200':
          description: Checked, whatever the decision.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StreamAnswer'
              example:
                release: '[EMAIL]'
                hold: false
                verdict:
                  id: 5f0c1de2a77b40c3918e
                  decision: allow
                  allowed: true
                  payload: Write to [EMAIL]
                  modified: true
                  degraded: false
                  policy: default
                  revision: 663a6063a52b
                  results:
                  - name: pii
                    type: pii
                    passed: false
                    errored: false
                    enforced: true
                    action: mask
                    action_taken: masked
                    severity: medium
                    floor: false
                    message: found email
                    execution_time_ms: 0.021
                    metadata: {}
                    findings:
                    - kind: email
                      path: ''
                      start: 9
                      end: 25
                  uninspected: []
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /gateways/{policy}/beta/litellm_basic_guardrail_api:
    post:
      tags:
      - Gateways
      summary: Litellm
      description: LiteLLM's generic guardrail API, for `pre_call` and `post_call`. The token may also come as `x-api-key`.
      operationId: litellm
      parameters:
      - name: policy
        in: path
        required: true
        schema:
          type: string
          description: The policy to run.
          examples:
          - default
          title: Policy
        description: The policy to run.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LiteLLMRequest'
            examples:
              text:
                value:
                  input_type: request
                  texts:
                  - Write to dana@example.com
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiteLLMAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /beta/litellm_basic_guardrail_api:
    post:
      tags:
      - Gateways
      summary: Litellm Default
      description: The same, with the caller's default policy.
      operationId: litellm_default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LiteLLMRequest'
            examples:
              text:
                value:
                  input_type: request
                  texts:
                  - Write to dana@example.com
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiteLLMAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /gateways/{policy}/live/beta/litellm_basic_guardrail_api:
    post:
      tags:
      - Gateways
      summary: Litellm Live
      description: 'The same, for chat completions without tools under `streaming_transform_mode: incremental_diff`.'
      operationId: litellm_live
      parameters:
      - name: policy
        in: path
        required: true
        schema:
          type: string
          description: The policy to run.
          examples:
          - default
          title: Policy
        description: The policy to run.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LiteLLMRequest'
            examples:
              text:
                value:
                  input_type: request
                  texts:
                  - Write to dana@example.com
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiteLLMAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /gateways/{policy}/mcp/beta/litellm_basic_guardrail_api:
    post:
      tags:
      - Gateways
      summary: Litellm Mcp
      description: The same, for `pre_mcp_call` and `post_mcp_call`.
      operationId: litellm_mcp
      parameters:
      - name: policy
        in: path
        required: true
        schema:
          type: string
          description: The policy to run.
          examples:
          - default
          title: Policy
        description: The policy to run.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LiteLLMRequest'
            examples:
              text:
                value:
                  input_type: request
                  texts:
                  - Write to dana@example.com
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiteLLMAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /gateways/{policy}/v1/moderations:
    post:
      tags:
      - Gateways
      summary: Moderations
      description: OpenAI's moderations API. Each input is checked at `input`.
      operationId: moderations
      parameters:
      - name: policy
        in: path
        required: true
        schema:
          type: string
          description: The policy to run.
          examples:
          - default
          title: Policy
        description: The policy to run.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModerationRequest'
            examples:
              text:
                value:
                  input: Write to dana@example.com
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModerationAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /v1/moderations:
    post:
      tags:
      - Gateways
      summary: Moderations Default
      description: The same, with the caller's default policy.
      operationId: moderations_default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModerationRequest'
            examples:
              text:
                value:
                  input: Write to dana@example.com
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModerationAnswer'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
  /healthz:
    get:
      tags:
      - Operations
      summary: Health
      description: The process is alive.
      operationId: health
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: string
                type: object
                title: Response Health
  /readyz:
    get:
      tags:
      - Operations
      summary: Readiness
      description: Policies and models are loaded, and the key is the store's. A store or a judge that is down leaves it ready.
      operationId: readiness
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: string
                type: object
                title: Response Readiness
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /metrics:
    get:
      tags:
      - Operations
      summary: Metrics
      description: Prometheus metrics, added up over the workers.
      operationId: metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
  /records:
    get:
      tags:
      - The record
      summary: List Records
      description: Interventions, degraded checks, decisions on approvals, erasures, refusals and reloads, newest first.
      operationId: list_records
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9]{1,15}\.[0-9]{1,6}$
          - type: 'null'
          description: The last page's `next`.
          title: Cursor
        description: The last page's `next`.
      - name: id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
      - name: request
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Request
      - name: caller
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Caller
      - name: policy
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Policy
      - name: revision
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Revision
      - name: position
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - input
            - tool_call
            - tool_result
            - output
            type: string
          - type: 'null'
          title: Position
      - name: tool
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Tool
      - name: session
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Session
      - name: decision
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - allow
            - block
            - reask
            - pending
            type: string
          - type: 'null'
          title: Decision
      - name: approval
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Approval
      - name: event
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Event
      - name: reviewer
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Reviewer
      - name: guard
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Guard
      - name: q
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          title: Q
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Until
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /records/verify:
    get:
      tags:
      - The record
      summary: Verify Records
      description: Read the whole chain, and report entries that were edited, removed or reordered.
      operationId: verify_records
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verification'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /records/{id}:
    get:
      tags:
      - The record
      summary: Read Record
      description: The entry of one verdict, without its content.
      operationId: read_record
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          maxLength: 100
          examples:
          - 5f0c1de2a77b40c3918e
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                type: object
                additionalProperties: true
                title: Response Read Record
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /records/{id}/sample:
    get:
      tags:
      - The record
      summary: Read Sample
      description: The masked payload of a flagged check, where its policy has `samples`.
      operationId: read_sample
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          maxLength: 100
          examples:
          - 5f0c1de2a77b40c3918e
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sample'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
    post:
      tags:
      - The record
      summary: Mark Sample
      description: Say whether the guard was right. `siderail records export` writes the marked samples for `siderail eval`.
      operationId: mark_sample
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          maxLength: 100
          examples:
          - 5f0c1de2a77b40c3918e
          title: Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Mark'
              examples:
              - right: false
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sample'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /approvals:
    get:
      tags:
      - Approvals and sessions
      summary: List Approvals
      description: The calls that wait for a decision.
      operationId: list_approvals
      parameters:
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000000
          minimum: 0
          default: 0
          title: Offset
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Queue'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /approvals/{id}:
    get:
      tags:
      - Approvals and sessions
      summary: Read Approval
      description: One request, decided or not, until it expires.
      operationId: read_approval
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          examples:
          - apr_00000000000000000000000000000000
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Review'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
    post:
      tags:
      - Approvals and sessions
      summary: Decide Approval
      description: Approve or deny a call. The first decision is final, and repeating it does no harm.
      operationId: decide_approval
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          examples:
          - apr_00000000000000000000000000000000
          title: Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Ruling'
              examples:
              - approve: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Review'
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The approval was already decided otherwise.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - reviewer: []
  /sessions/{id}:
    delete:
      tags:
      - Approvals and sessions
      summary: Erase Session
      description: Forget a session's masked values, earlier texts, flow marks and approvals. Budgets stay charged.
      operationId: erase_session
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          examples:
          - s-42
          title: Id
      responses:
        '204':
          description: Successful Response
        '400':
          description: The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token is for another role. Or there is none, and the request is not from this machine's own programs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no such position, policy or approval.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over 10 MiB, or has over a million values.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request does not fit this description.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - caller: []
components:
  schemas:
    Approval:
      properties:
        id:
          type: string
          title: Id
        expires_at:
          type: string
          format: date-time
          title: Expires At
      type: object
      required:
      - id
      - expires_at
      title: Approval
      description: A decision that a person has yet to make.
    BatchAnswer:
      properties:
        verdicts:
          items:
            $ref: '#/components/schemas/Verdict'
          type: array
          title: Verdicts
          description: In the order of the checks.
      type: object
      required:
      - verdicts
      title: BatchAnswer
    BatchRequest:
      properties:
        checks:
          items:
            $ref: '#/components/schemas/CheckRequest'
          type: array
          maxItems: 1000
          title: Checks
      additionalProperties: false
      type: object
      required:
      - checks
      title: BatchRequest
      description: Several independent checks at one position.
    CheckRequest:
      properties:
        payload:
          title: Payload
          description: 'Any JSON: text, chat messages, a tool''s arguments or a tool''s result.'
        policy:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Policy
          description: The policy to run. By default the caller's first, which is `default` unless callers are named.
        tool:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Tool
          description: The tool's name. An unnamed tool could be any, so every guard limited by `tools` applies.
        context:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Context
          description: 'Facts that the application vouches for: the user''s orders, a ceiling, retrieved documents.'
        session:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Session
          description: The conversation's id, for guards that remember.
        call_id:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Call Id
          description: Makes a retried tool call count once.
        attempt:
          type: integer
          minimum: 1.0
          title: Attempt
          description: 1 at first, one more after each `reask`.
          default: 1
        approval:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Approval
          description: The id of an approval to spend.
      additionalProperties: false
      type: object
      required:
      - payload
      title: CheckRequest
      description: What crosses one boundary of the agent.
    Finding:
      properties:
        kind:
          type: string
          title: Kind
        path:
          type: string
          title: Path
          description: A JSON Pointer to the string. A flagged key appears as its placeholder.
        start:
          type: integer
          title: Start
          description: In code points of that string, as the guard received it.
        end:
          type: integer
          title: End
      type: object
      required:
      - kind
      - path
      - start
      - end
      title: Finding
      description: A kind and a place in the payload. Never the value.
    ImagePart:
      properties:
        type:
          type: string
          const: image_url
          title: Type
        image_url:
          additionalProperties: true
          type: object
          title: Image Url
      type: object
      required:
      - type
      - image_url
      title: ImagePart
      description: Never read, so its input is flagged as `could_not_check`.
    LiteLLMAnswer:
      properties:
        action:
          type: string
          enum:
          - NONE
          - GUARDRAIL_INTERVENED
          - BLOCKED
          title: Action
        blocked_reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Blocked Reason
          description: Text for the end user.
        texts:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Texts
        tool_calls:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Tool Calls
        structured_messages:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Structured Messages
          description: Only for a change that `texts` cannot carry.
        stream_holdback_chars:
          anyOf:
          - items:
              type: integer
            type: array
          - type: 'null'
          title: Stream Holdback Chars
          description: For each text of a response, how much of its end could still change if more follows.
        tools:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Tools
          description: The definitions that the model may read.
      type: object
      required:
      - action
      - blocked_reason
      - texts
      - tool_calls
      - structured_messages
      - stream_holdback_chars
      - tools
      title: LiteLLMAnswer
      description: What LiteLLM is to do. A replacement is null where nothing in it has changed.
    LiteLLMRequest:
      properties:
        input_type:
          type: string
          enum:
          - request
          - response
          title: Input Type
          description: Before or after the model.
        texts:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Texts
          description: Every text, without its role.
        structured_messages:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Structured Messages
          description: On a request, the history as OpenAI chat messages.
        tool_calls:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Tool Calls
          description: On a request, the history's calls. On a response, the new ones.
        tools:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          title: Tools
          description: The definitions of the tools.
        request_data:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Request Data
          description: Who LiteLLM knows the caller to be. It becomes the `context`.
        request_headers:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Request Headers
          description: The client's headers. `x-litellm-session-id` and `traceparent` are read.
        litellm_call_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Litellm Call Id
        litellm_trace_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Litellm Trace Id
          description: Names the session where `x-litellm-session-id` does not.
        litellm_version:
          anyOf:
          - type: string
          - type: 'null'
          title: Litellm Version
      type: object
      required:
      - input_type
      title: LiteLLMRequest
      description: One check of LiteLLM's generic guardrail API. Fields that are not listed here are ignored.
    Mark:
      properties:
        right:
          type: boolean
          title: Right
          description: Whether the guard was right to flag it.
      additionalProperties: false
      type: object
      required:
      - right
      title: Mark
    Moderation:
      properties:
        flagged:
          type: boolean
          title: Flagged
          description: 'The input must not go on as it is: it was blocked, it would have been rewritten, or it could not be
            checked.'
        categories:
          additionalProperties:
            type: boolean
          type: object
          title: Categories
          description: The 13 standard ones, the name of each guard that failed, and `could_not_check` where that is so.
        category_scores:
          additionalProperties:
            type: number
          type: object
          title: Category Scores
        category_applied_input_types:
          additionalProperties:
            items:
              type: string
              const: text
            type: array
          type: object
          title: Category Applied Input Types
          description: Empty for a category that no guard rated.
      type: object
      required:
      - flagged
      - categories
      - category_scores
      - category_applied_input_types
      title: Moderation
    ModerationAnswer:
      properties:
        id:
          type: string
          title: Id
          description: '`modr-` and the id of the first input''s verdict.'
        model:
          type: string
          title: Model
          description: '`siderail/` and the policy''s name.'
        results:
          items:
            $ref: '#/components/schemas/Moderation'
          type: array
          title: Results
      type: object
      required:
      - id
      - model
      - results
      title: ModerationAnswer
    ModerationRequest:
      properties:
        input:
          anyOf:
          - type: string
          - items:
              type: string
            type: array
            maxItems: 1000
            minItems: 1
          - items:
              anyOf:
              - $ref: '#/components/schemas/TextPart'
              - $ref: '#/components/schemas/ImagePart'
            type: array
            maxItems: 1000
            minItems: 1
          title: Input
          description: Each string gets a result of its own. A list of parts gets one.
      type: object
      required:
      - input
      title: ModerationRequest
      description: Other fields, `model` among them, are ignored.
    Page:
      properties:
        records:
          items:
            additionalProperties: true
            type: object
          type: array
          title: Records
          description: Newest first.
        next:
          anyOf:
          - type: string
          - type: 'null'
          title: Next
          description: Send it as `cursor` for older entries. It can come with a short or empty page, after a long search.
      type: object
      required:
      - records
      - next
      title: Page
    Queue:
      properties:
        approvals:
          items:
            $ref: '#/components/schemas/Review'
          type: array
          title: Approvals
          description: Those that expire soonest come first.
        total:
          type: integer
          title: Total
          description: How many are waiting in all.
      type: object
      required:
      - approvals
      - total
      title: Queue
    Result:
      properties:
        name:
          type: string
          title: Name
        type:
          type: string
          title: Type
        passed:
          type: boolean
          title: Passed
        errored:
          type: boolean
          title: Errored
          description: The guard could not run. `metadata.cause` says why.
        enforced:
          type: boolean
          title: Enforced
          description: False for a non-blocking guard, whose `action_taken` is what it would have done.
        action:
          type: string
          enum:
          - block
          - warn
          - mask
          - override
          - reask
          - approve
          title: Action
        action_taken:
          type: string
          enum:
          - none
          - blocked
          - warned
          - masked
          - overridden
          - reask
          - pending
          - approved
          title: Action Taken
        severity:
          anyOf:
          - type: string
            enum:
            - low
            - medium
            - high
            - critical
          - type: 'null'
          title: Severity
        floor:
          type: boolean
          title: Floor
          default: false
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        message:
          anyOf:
          - type: string
          - type: 'null'
          title: Message
          description: What was found, or why the guard could not run. Never a value.
        execution_time_ms:
          type: number
          title: Execution Time Ms
          default: 0.0
        metadata:
          additionalProperties: true
          type: object
          title: Metadata
        findings:
          items:
            $ref: '#/components/schemas/Finding'
          type: array
          title: Findings
      type: object
      required:
      - name
      - type
      - passed
      - errored
      - enforced
      - action
      - action_taken
      - severity
      - floor
      - score
      - message
      - execution_time_ms
      - metadata
      - findings
      title: Result
      description: What one guard said about one payload.
    Review:
      properties:
        id:
          type: string
          title: Id
        status:
          type: string
          enum:
          - pending
          - approved
          - denied
          - spent
          title: Status
        policy:
          type: string
          title: Policy
        tool:
          anyOf:
          - type: string
          - type: 'null'
          title: Tool
        session:
          anyOf:
          - type: string
          - type: 'null'
          title: Session
        arguments:
          title: Arguments
          description: What the tool would get, with secrets masked.
        guards:
          additionalProperties:
            anyOf:
            - type: string
            - type: 'null'
          type: object
          title: Guards
          description: The guards that asked, each with its reason.
        created_at:
          type: string
          title: Created At
        expires_at:
          type: string
          title: Expires At
        caller:
          type: string
          title: Caller
          default: default
        context:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Context
          description: The check's context, with secrets masked. Past 16 KiB, its longest members are left out.
        reviewer:
          anyOf:
          - type: string
          - type: 'null'
          title: Reviewer
          description: Who decided.
        note:
          anyOf:
          - type: string
          - type: 'null'
          title: Note
          description: What they wrote.
        decided_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Decided At
      type: object
      required:
      - id
      - status
      - policy
      - tool
      - session
      - arguments
      - guards
      - created_at
      - expires_at
      - caller
      - context
      - reviewer
      - note
      - decided_at
      title: Review
      description: A call that waits for a person, or has had their answer.
    Ruling:
      properties:
        approve:
          type: boolean
          title: Approve
        note:
          anyOf:
          - type: string
            maxLength: 2000
          - type: 'null'
          title: Note
          description: Why, for whoever reads the approval later. The agent does not see it.
      additionalProperties: false
      type: object
      required:
      - approve
      title: Ruling
    Sample:
      properties:
        id:
          type: string
          title: Id
        policy:
          type: string
          title: Policy
        position:
          type: string
          enum:
          - input
          - tool_call
          - tool_result
          - output
          title: Position
        tool:
          anyOf:
          - type: string
          - type: 'null'
          title: Tool
        guards:
          items:
            type: string
          type: array
          title: Guards
          description: Those that flagged it.
        payload:
          title: Payload
        context:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Context
        right:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Right
          description: Whether they were right to, once a reviewer has said.
      type: object
      required:
      - id
      - policy
      - position
      - tool
      - guards
      - payload
      - context
      - right
      title: Sample
      description: What a check flagged, with personal data and secrets masked.
    StreamAnswer:
      properties:
        release:
          type: string
          title: Release
          description: The next text that is safe to show.
        cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Cursor
          description: To send with the next step. It carries the text held back, encrypted.
        hold:
          type: boolean
          title: Hold
          description: Nothing more will be released before the final step, so the steps in between can be skipped.
          default: false
        verdict:
          anyOf:
          - $ref: '#/components/schemas/Verdict'
          - type: 'null'
          description: 'Ends the stream: on the final step, or earlier when a guard blocks.'
      type: object
      required:
      - release
      - cursor
      - hold
      - verdict
      title: StreamAnswer
    StreamRequest:
      properties:
        payload:
          type: string
          title: Payload
          description: The text that arrived since the last step. With `final`, the whole text.
        policy:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Policy
        tool:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Tool
        context:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Context
        session:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Session
        call_id:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Call Id
        attempt:
          type: integer
          minimum: 1.0
          title: Attempt
          default: 1
        approval:
          anyOf:
          - type: string
            maxLength: 512
          - type: 'null'
          title: Approval
        cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Cursor
          description: The last answer's `cursor`. Left out on the first step.
        final:
          type: boolean
          title: Final
          description: The text has ended.
          default: false
      additionalProperties: false
      type: object
      required:
      - payload
      title: StreamRequest
      description: One step of a text that arrives in pieces.
    TextPart:
      properties:
        type:
          type: string
          const: text
          title: Type
        text:
          type: string
          title: Text
      type: object
      required:
      - type
      - text
      title: TextPart
    Verdict:
      properties:
        id:
          type: string
          title: Id
          description: Also in the log, the trace and the console.
        decision:
          type: string
          enum:
          - allow
          - block
          - reask
          - pending
          title: Decision
        allowed:
          type: boolean
          title: Allowed
          description: True only for `allow`.
        payload:
          title: Payload
          description: What to carry on with. Null unless allowed.
        modified:
          type: boolean
          title: Modified
          description: The payload differs from the one sent.
        degraded:
          type: boolean
          title: Degraded
          description: At least one guard could not run.
        policy:
          type: string
          title: Policy
        revision:
          type: string
          title: Revision
          description: The hash of the policy's content.
        results:
          items:
            $ref: '#/components/schemas/Result'
          type: array
          title: Results
          description: One for each guard that ran, in the order they ran.
        message:
          anyOf:
          - type: string
          - type: 'null'
          title: Message
          description: 'When not allowed: text for the end user.'
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: 'When not allowed: text for the model and the log. Never a value.'
        uninspected:
          items:
            type: string
          type: array
          title: Uninspected
          description: Paths of images, audio and other binary parts, which pass unchanged.
        approval:
          anyOf:
          - $ref: '#/components/schemas/Approval'
          - type: 'null'
          description: 'When pending: what to send back as `approval` once a reviewer has decided.'
      type: object
      required:
      - id
      - decision
      - allowed
      - payload
      - modified
      - degraded
      - policy
      - revision
      - results
      - message
      - reason
      - uninspected
      - approval
      title: Verdict
      description: The answer to one check.
    Verification:
      properties:
        intact:
          type: boolean
          title: Intact
          default: true
        entries:
          type: integer
          title: Entries
          default: 0
        blocks:
          type: integer
          title: Blocks
          default: 0
        last_block:
          type: integer
          title: Last Block
          default: 0
        link:
          type: string
          title: Link
          description: The keyed hash of the last block. Kept elsewhere, it shows a later rollback.
          default: ''
        problems:
          items:
            type: string
          type: array
          title: Problems
      type: object
      required:
      - intact
      - entries
      - blocks
      - last_block
      - link
      - problems
      title: Verification
    Problem:
      description: Why a request was refused (RFC 9457).
      properties:
        type:
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          description: The cause, and what to do about it. It quotes nothing of the request.
          title: Detail
          type: string
      required:
      - type
      - title
      - status
      - detail
      title: Problem
      type: object
  securitySchemes:
    caller:
      type: http
      scheme: bearer
      description: SIDERAIL_TOKEN, if the sidecar has one.
    reviewer:
      type: http
      scheme: bearer
      description: SIDERAIL_REVIEWER_TOKEN.
