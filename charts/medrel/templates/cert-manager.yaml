{{- if .Values.tls.certManager.enabled }}
{{- $name := include "medrel.name" . -}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "medrel.metadata" (list $ "self-signed" "") | nindent 2 }}
spec:
  selfSigned: {}
{{- range $authority, $leaves := include "medrel.certificates" . | fromYaml }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "medrel.metadata" (list $ $authority "") | nindent 2 }}
spec:
  secretName: {{ $name }}-{{ $authority }}
  isCA: true
  commonName: {{ $name }}-{{ $authority }}
  duration: 175200h
  {{- /* With the same key, what was signed before a renewal stays valid after it. */}}
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "medrel.metadata" (list $ $authority "") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-{{ $authority }}}
{{- range $ending, $leaf := $leaves }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "medrel.metadata" (list $ $ending "") | nindent 2 }}
spec:
  secretName: {{ $name }}-{{ $ending }}
  {{- toYaml $leaf | nindent 2 }}
  usages: [digital signature, server auth, client auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {name: {{ $name }}-{{ $authority }}}
{{- end }}
{{- end }}
{{- with .Values.tls.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "medrel.metadata" (list $ "tls" "") | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: {{ toJson $.Values.tls.hosts }}
  issuerRef: {{ toJson . }}
{{- end }}
{{- end }}
