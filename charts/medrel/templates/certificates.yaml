{{- /* An authority is made once, and found again by each upgrade, which signs new certificates with it. */ -}}
{{- if not .Values.tls.certManager.enabled }}
{{- range $authority, $leaves := include "medrel.certificates" . | fromYaml }}
{{- $secret := printf "%s-%s" (include "medrel.name" $) $authority }}
{{- $ca := "" }}
{{- with (lookup "v1" "Secret" $.Release.Namespace $secret).data }}
{{- $ca = buildCustomCert (get . "tls.crt") (get . "tls.key") }}
{{- else }}
{{- $ca = genCAWithKey $secret 7300 (genPrivateKey "ecdsa") }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "medrel.metadata" (list $ $authority "") | nindent 2 }}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $ca.Cert }}
  tls.key: {{ b64enc $ca.Key }}
{{- range $ending, $leaf := $leaves }}
{{- $signed := genSignedCertWithKey $leaf.commonName $leaf.ipAddresses $leaf.dnsNames (int $.Values.tls.days) $ca (genPrivateKey "ecdsa") }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "medrel.metadata" (list $ $ending "") | nindent 2 }}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $signed.Cert }}
  tls.key: {{ b64enc $signed.Key }}
  ca.crt: {{ b64enc $ca.Cert }}
{{- end }}
{{- end }}
{{- end }}
