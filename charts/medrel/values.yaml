# docs/kubernetes.md explains these.

# services: a Deployment for each service, on PostgreSQL and S3.
# single: one pod and one volume, with neither.
profile: services

# What the names of all objects begin with. The default is the release's name, with -medrel unless it has that.
fullnameOverride: ""
clusterDomain: cluster.local

image:
  # Where you pushed the Dockerfile's images. Required.
  repository: ""
  # The defaults are the chart's appVersion, and tag with -cuda. Either may end in @sha256:DIGEST.
  tag: ""
  cudaTag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

postgres:
  # A Secret, and its key that holds postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=verify-full.
  secret: ""
  key: url

s3:
  # s3://BUCKET/PREFIX?endpoint=https://HOST&region=REGION
  url: ""
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Not needed if the URL has credentials=ambient.
  secret: ""

# The volume of the profile single. It outlasts the release.
persistence:
  size: 20Gi
  storageClass: ""
  existingClaim: ""

# PEM: private authorities to trust, beside the public ones, for PostgreSQL, S3, OIDC and OTLP.
trustedCAs: ""

# A pod is ready once these models are loaded. Others load when they are asked for.
models: [cdr]

# Bulk jobs.
jobs:
  # The documents that each gateway replica has read at once. Raise it with the inference replicas.
  concurrency: 8
  # How long a job and its results, which hold patient text, are kept once it has no work to do.
  retention: 168h

tls:
  # The names by which callers outside the cluster reach medrel.
  hosts: []
  # How long a certificate that the chart signs is valid. Each upgrade renews them.
  days: 825
  # Your own kubernetes.io/tls Secret for those hosts.
  existingSecret: ""
  certManager:
    # cert-manager, not Helm, makes the authorities and the certificates.
    enabled: false
    # Your own issuer for those hosts, such as {kind: ClusterIssuer, name: hospital}.
    issuerRef: {}

auth:
  # Makes an admin's API key, and one for `helm test`, in the Secret NAME-keys.
  generateKeys: true
  # Entries as `medrel key` prints them: {name, roles, key_sha256} or {name, roles, certificate}.
  callers: []
  # PEM: the authorities of callers' certificates.
  clientCA: ""
  oidc:
    issuer: ""
    audience: ""
    rolesClaim: roles

# The Service that callers use.
service:
  type: ClusterIP
  grpcPort: 50051
  httpPort: 8443
  annotations: {}

networkPolicy:
  enabled: true
  # Peers that may reach the API. The default is the release's namespace.
  callers:
    - podSelector: {}
  # Peers that may read metrics.
  monitoring:
    - namespaceSelector: {}
      podSelector:
        matchLabels: {app.kubernetes.io/name: prometheus}
  # Rules for the way out, to PostgreSQL, S3, OIDC and OTLP. The default is the cluster and private addresses.
  # The cluster's DNS is always allowed.
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 10.0.0.0/8}
        - ipBlock: {cidr: 172.16.0.0/12}
        - ipBlock: {cidr: 192.168.0.0/16}

monitoring:
  # A ServiceMonitor and a PrometheusRule, which need the Prometheus operator.
  enabled: false
  # Labels by which your Prometheus selects them.
  labels: {}
  runbookURL: https://github.com/medrel/medrel/blob/main/docs/runbook.md

serviceAccount:
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# Settings of every workload. Each workload below may have any of them too, and its own win.
defaults:
  # With maxReplicas above replicas, a HorizontalPodAutoscaler chooses between the two.
  replicas: 2
  maxReplicas: 0
  autoscalingMetrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 2Gi}
  # The size of /tmp.
  scratch: 1Gi
  # How long calls under way may take to finish when a pod stops.
  drainSeconds: 25
  # More flags for `medrel serve`, such as --rate-limit=100.
  args: []
  # More variables, such as OTEL_EXPORTER_OTLP_ENDPOINT: a name, and a value or {valueFrom: ...}.
  env: {}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  runtimeClassName: ""

gateway:
  maxReplicas: 4
  # An import of knowledge is received into /tmp, and joined in memory.
  scratch: 20Gi
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 4Gi}

tokenizer:
  maxReplicas: 4

candidates:
  maxReplicas: 4

inference:
  maxReplicas: 8
  # Runs the CUDA image on one nvidia.com/gpu.
  gpu: false
  # The CPU limit also sets how many documents a replica reads at once, and so its memory.
  resources:
    requests: {cpu: 2, memory: 2Gi}
    limits: {cpu: 2, memory: 4Gi}

scorer:
  replicas: 1

trainer:
  replicas: 1
  gpu: false
  scratch: 20Gi
  resources:
    requests: {cpu: 2, memory: 4Gi}
    limits: {cpu: 4, memory: 12Gi}

# The pod of the profile single.
all:
  gpu: false
  scratch: 20Gi
  resources:
    requests: {cpu: 1, memory: 2Gi}
    limits: {cpu: 4, memory: 12Gi}
