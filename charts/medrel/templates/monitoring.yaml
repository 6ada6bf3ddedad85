{{- if .Values.monitoring.enabled }}
{{- $name := include "medrel.name" . }}
{{- $targets := include "medrel.targets" . | splitList " " }}
{{- $ours := printf `namespace="%s",service=~"%s-(%s)"` .Release.Namespace $name (join "|" $targets) -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "medrel.metadata" (list $ "" "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "medrel.selector" (list $ "") | nindent 6 }}
  endpoints:
    - {port: health, path: /metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "medrel.metadata" (list $ "" "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    - name: medrel
      rules:
        {{- $alerts := .Files.Get "alerts.yaml" | replace "RELEASE" $ours | fromYaml }}
        {{- $rules := $alerts.release }}
        {{- range $targets }}
        {{- if or (eq . "all") (include "medrel.workload" (list $ .) | fromYaml).replicas }}
        {{- $rules = concat $rules (toYaml $alerts.service | replace "NAMESPACE" $.Release.Namespace | replace "SERVICE" (printf "%s-%s" $name .) | fromYamlArray) }}
        {{- end }}
        {{- end }}
        {{- if and (not .Values.tls.certManager.enabled) (include "medrel.certificates" . | fromYaml) }}
        {{- $expiry := add (now | unixEpoch) (mul .Values.tls.days 86400) | toString }}
        {{- $rules = concat $rules (toYaml $alerts.certificates | replace "EXPIRY" $expiry | fromYamlArray) }}
        {{- end }}
        {{- range $rules }}
        {{- $_ := set .annotations "runbook_url" (printf "%s#%s" $.Values.monitoring.runbookURL (lower .alert)) }}
        {{- $_ = set .labels "namespace" $.Release.Namespace }}
        {{- $_ = set .labels "medrel_release" $.Release.Name }}
        {{- end }}
        {{- toYaml $rules | nindent 8 }}
{{- end }}
