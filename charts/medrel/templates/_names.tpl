{{/* What every object's name begins with. It leaves room for the longest ending. */}}
{{- define "medrel.name" -}}
{{- $name := .Values.fullnameOverride | default (contains "medrel" .Release.Name | ternary .Release.Name (printf "%s-medrel" .Release.Name)) -}}
{{- if not (regexMatch "^[a-z]([a-z0-9-]{0,46}[a-z0-9])?$" $name) -}}
{{- fail (printf "%q cannot name a Service: set fullnameOverride to at most 48 small letters, digits and hyphens, beginning with a letter" $name) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{/* The targets of `medrel serve` that run, between spaces. The first serves the API. */}}
{{- define "medrel.targets" -}}
{{- eq .Values.profile "single" | ternary "all" "gateway tokenizer candidates inference scorer trainer" -}}
{{- end -}}

{{- define "medrel.front" -}}
{{- include "medrel.targets" . | splitList " " | first -}}
{{- end -}}

{{/* Takes (list $ COMPONENT), where "" selects the whole release. */}}
{{- define "medrel.selector" -}}
app.kubernetes.io/name: medrel
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{/* Takes (list $ ENDING COMPONENT). The labels come last, so that a caller can add to them. */}}
{{- define "medrel.metadata" -}}
{{- $ := first . -}}
name: {{ list (include "medrel.name" $) (index . 1) | compact | join "-" }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "medrel.selector" (list $ (last .)) | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end -}}

{{/* Takes (list $ TARGET), and gives its settings over the defaults. */}}
{{- define "medrel.workload" -}}
{{- $values := (first .).Values -}}
{{- mergeOverwrite (deepCopy $values.defaults) (deepCopy (get $values (last .))) | toYaml -}}
{{- end -}}

{{/* "true" if the API's certificate is the operator's own, and so not from the chart's authority. */}}
{{- define "medrel.ownCertificate" -}}
{{- if or .Values.tls.existingSecret .Values.tls.certManager.issuerRef }}true{{ end -}}
{{- end -}}

{{- define "medrel.tlsSecret" -}}
{{- .Values.tls.existingSecret | default (printf "%s-tls" (include "medrel.name" .)) -}}
{{- end -}}

{{/* A name of the API that its certificate has. */}}
{{- define "medrel.host" -}}
{{- if include "medrel.ownCertificate" . }}{{ first .Values.tls.hosts }}{{ else }}{{ include "medrel.name" . }}.{{ .Release.Namespace }}.svc{{ end -}}
{{- end -}}
