{{- /* A key is made once, and found again by each upgrade. The servers get only its hash. */ -}}
{{- $callers := .Values.auth.callers }}
{{- if .Values.auth.generateKeys }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-keys" (include "medrel.name" .))).data | default dict -}}
apiVersion: v1
kind: Secret
metadata: {{- include "medrel.metadata" (list $ "keys" "") | nindent 2 }}
data:
  {{- range $caller, $role := dict "admin" "admin" "helm-test" "extract" }}
  {{- $key := get $kept $caller | b64dec | trim | default (printf "medrel_%s" (randAlphaNum 32)) }}
  {{- $callers = append $callers (dict "name" $caller "roles" (list $role) "key_sha256" (sha256sum $key)) }}
  {{ $caller }}: {{ b64enc $key }}
  {{- end }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "medrel.metadata" (list $ "callers" "") | nindent 2 }}
data:
  callers.yaml: {{ toYaml $callers | b64enc }}
