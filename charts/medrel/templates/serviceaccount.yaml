apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "medrel.metadata" (list $ "" "") | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
