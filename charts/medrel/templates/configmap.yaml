apiVersion: v1
kind: ConfigMap
metadata: {{- include "medrel.metadata" (list $ "" "") | nindent 2 }}
data:
  trusted.crt: {{ quote .Values.trustedCAs }}
  client-ca.crt: {{ quote .Values.auth.clientCA }}
  example.txt: Lithium caused tremor.
