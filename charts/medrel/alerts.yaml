# templates/monitoring.yaml fills in the words in capitals, and links each alert to its entry in docs/runbook.md.

# For each workload.
service:
  - alert: MedrelServiceDown
    expr: absent(up{namespace="NAMESPACE",service="SERVICE"} == 1)
    for: 5m
    labels: {severity: critical, service: SERVICE}
    annotations: {summary: No replica of SERVICE answers.}

release:
  - alert: MedrelNoModelLoaded
    expr: max by (pod) (medrel_inference_model_bytes{RELEASE,service=~".*-(inference|all)"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "{{ $labels.pod }} has no model loaded."}
  - alert: MedrelModelBroken
    expr: sum(rate(medrel_requests_total{RELEASE,api="public",reason=~"BAD_BUNDLE|RUNTIME_MISSING",method=~".*/Extract.*"}[5m])) > 0
    for: 5m
    labels: {severity: critical}
    annotations: {summary: Callers ask for a model that cannot run.}
  - alert: MedrelCallsFailing
    expr: >-
      sum(rate(medrel_requests_total{RELEASE,api="public",code=~"INTERNAL|UNAVAILABLE"}[5m]))
      / sum(rate(medrel_requests_total{RELEASE,api="public"}[5m])) > 0.01
    for: 10m
    labels: {severity: critical}
    annotations: {summary: "{{ $value | humanizePercentage }} of calls fail on medrel's side."}
  - alert: MedrelOverloaded
    expr: sum(rate(medrel_requests_total{RELEASE,api="public",reason="BUSY"}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations: {summary: Calls are refused as BUSY.}
  - alert: MedrelSlow
    expr: >-
      histogram_quantile(0.95, sum by (le) (
      rate(medrel_request_duration_seconds_bucket{RELEASE,api="public",method="medrel.v1.ExtractionService/Extract"}[5m]))) > 5
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "One extraction in twenty takes more than {{ $value | humanizeDuration }}."}
  - alert: MedrelCallersRefused
    expr: sum(rate(medrel_requests_total{RELEASE,api="public",reason=~"UNAUTHENTICATED|ROLE_MISSING"}[5m])) > 0.1
    for: 15m
    labels: {severity: warning}
    annotations: {summary: Calls keep coming without a valid credential or role.}
  - alert: MedrelRestarting
    expr: changes(process_start_time_seconds{RELEASE}[30m]) > 2
    labels: {severity: warning}
    annotations: {summary: "{{ $labels.pod }} keeps restarting."}

# When the chart signs them. Their end is known then.
certificates:
  - alert: MedrelCertificatesExpiring
    expr: vector(EXPIRY - time()) < 30 * 86400
    labels: {severity: warning}
    annotations: {summary: "medrel's certificates expire in {{ $value | humanizeDuration }}."}
