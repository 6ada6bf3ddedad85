{{- if .Values.networkPolicy.enabled }}
{{- $front := include "medrel.front" . }}
{{- range $target := include "medrel.targets" . | splitList " " }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "medrel.metadata" (list $ $target $target) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "medrel.selector" (list $ $target) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- /* A rule with no peers would admit everyone, so none is left empty. */}}
    - ports: [{port: 50051}{{ if eq $target $front }}, {port: 8443}{{ end }}]
      from:
        - podSelector:
            matchLabels: {{- include "medrel.selector" (list $ (eq $target $front | ternary "test" $front)) | nindent 14 }}
        {{- if and (eq $target $front) $.Values.networkPolicy.callers }}
        {{- toYaml $.Values.networkPolicy.callers | nindent 8 }}
        {{- end }}
    {{- with $.Values.networkPolicy.monitoring }}
    - ports: [{port: 9090}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  egress:
    {{- /* OpenShift's DNS pods listen on 5353. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]
      to: [{namespaceSelector: {}}]
    {{- if eq $target "gateway" }}
    - ports: [{port: 50051}]
      to:
        - podSelector:
            matchLabels: {{- include "medrel.selector" (list $ "") | nindent 14 }}
    {{- end }}
    {{- with $.Values.networkPolicy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
