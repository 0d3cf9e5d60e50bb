# shared: a service of its own. sidecar: only the policies and Redis, for a chart that includes the container.
mode: shared
# Of every object, and so of the Service: http://siderail:8470.
name: siderail
image:
  repository: siderail  # where you pushed it
  tag: ""  # by default the chart's appVersion
# Made from the .env of deploy/make-env.sh. Without the chart's Redis, it also holds your Redis's URL as SIDERAIL_STATE.
secret: siderail

# Files by name. A change is reloaded in place, and replaces no pod.
policies:
  default.yaml: |
    # The packaged policy of this name. Add your own guards under `guards:`.
    extends: default
# A policy that is a floor in every other.
baseline: ""
# The entries of the callers' file, as `siderail token` prints them. With any, SIDERAIL_TOKEN is not used.
callers: []

tls:
  secret: ""  # of the type kubernetes.io/tls
  requireClientCertificate: false  # signed by that Secret's ca.crt
# Base URLs, which make it a proxy for these providers.
upstreams:
  openai: ""
  anthropic: ""

# redis: the chart's own. external: yours. pod: each pod has its own, and loses it when it is replaced.
store: redis
redis:
  image: redis:8.2.9-alpine
  maxmemory: 256mb
  storage: 2Gi
  resources:
    requests: {cpu: 50m, memory: 320Mi}
    limits: {memory: 640Mi}  # rewriting its log can take as much again as it holds

# No CPU limit: throttling would add its pauses to every check.
resources:
  requests: {memory: 256Mi}  # and 500m of CPU for a shared pod, 100m for a sidecar
  limits: {memory: 1280Mi}  # several payloads of 10 MiB at once
autoscaling:
  minReplicas: 2
  maxReplicas: 10

# More flags of `siderail serve`, and more variables, such as OTEL_* or a provider's key.
args: []
env: []
