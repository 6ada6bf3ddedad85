image:
  tag: 1.2.3
  pullSecrets: [registry]
postgres: {secret: postgres, key: uri}
s3: {url: "s3://medrel/ward?region=eu-west-1&credentials=ambient"}
models: [cdr, ward@2]
tls:
  hosts: [medrel.example.org]
  existingSecret: own
auth:
  generateKeys: false
  callers:
    - {name: notebooks, roles: [extract, train], certificate: notebooks.example.org}
  oidc: {issuer: "https://id.invalid", audience: medrel, rolesClaim: realm_access.roles}
service:
  type: LoadBalancer
  grpcPort: 443
  annotations: {example.org/internal: "true"}
networkPolicy:
  callers: [{ipBlock: {cidr: 10.1.0.0/16}}]
  monitoring: []
  egress: []
serviceAccount:
  annotations: {example.org/role: medrel}
defaults:
  env:
    OTEL_SERVICE_NAME: ward
    OTEL_EXPORTER_OTLP_HEADERS: {valueFrom: {secretKeyRef: {name: otlp, key: headers}}}
  podLabels: {team: nlp}
  podAnnotations: {example.org/owner: nlp}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]
gateway:
  args: [--rate-limit=100]
inference:
  gpu: true
  maxReplicas: 0
  runtimeClassName: nvidia
  priorityClassName: clinical
  nodeSelector: {nvidia.com/gpu.present: "true"}
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
trainer:
  gpu: true
  replicas: 0
