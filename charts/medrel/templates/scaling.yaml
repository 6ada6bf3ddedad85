{{- if eq .Values.profile "services" }}
{{- range $target := include "medrel.targets" . | splitList " " }}
{{- $workload := include "medrel.workload" (list $ $target) | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "medrel.metadata" (list $ $target $target) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "medrel.selector" (list $ $target) | nindent 6 }}
{{- if gt (int $workload.maxReplicas) (int $workload.replicas) }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "medrel.metadata" (list $ $target $target) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "medrel.name" $ }}-{{ $target }}}
  minReplicas: {{ int $workload.replicas }}
  maxReplicas: {{ int $workload.maxReplicas }}
  metrics: {{- toYaml $workload.autoscalingMetrics | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
