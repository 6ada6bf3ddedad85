{{- /* What values.schema.json cannot say in words that help. */ -}}
{{- with .Values }}
{{- if not .image.repository }}
{{- fail "set image.repository to where you pushed medrel's image: see docs/kubernetes.md" }}
{{- end }}
{{- if eq .profile "services" }}
  {{- if not (and .postgres.secret .s3.url) }}
  {{- fail "set postgres.secret and s3.url, or use --set profile=single, which needs neither" }}
  {{- end }}
  {{- if not (or .s3.secret (contains "credentials=ambient" .s3.url)) }}
  {{- fail "set s3.secret, or add credentials=ambient to s3.url to use the pods' own role" }}
  {{- end }}
{{- else if or .postgres.secret .s3.url }}
{{- fail "the profile single keeps its state on a volume: leave out postgres and s3, or use profile=services" }}
{{- end }}
{{- if not (or .auth.generateKeys .auth.callers .auth.oidc.issuer) }}
{{- fail "no one could call: set auth.generateKeys, auth.callers or auth.oidc" }}
{{- end }}
{{- if ne (empty .auth.oidc.issuer) (empty .auth.oidc.audience) }}
{{- fail "auth.oidc.issuer and auth.oidc.audience go together" }}
{{- end }}
{{- if and .tls.certManager.issuerRef (or .tls.existingSecret (not .tls.certManager.enabled)) }}
{{- fail "tls.certManager.issuerRef needs tls.certManager.enabled, and no tls.existingSecret" }}
{{- end }}
{{- if and (include "medrel.ownCertificate" $) (not .tls.hosts) }}
{{- fail "set tls.hosts to the names in your certificate" }}
{{- end }}
{{- end }}
