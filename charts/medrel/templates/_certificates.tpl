{{/*
The certificates that the release needs, by the ending of their authority's name and
then of their Secret's. The services' authority issues nothing else. Loopback is for
`kubectl port-forward`.
*/}}
{{- define "medrel.certificates" -}}
{{- $name := include "medrel.name" . -}}
{{- $namespace := .Release.Namespace -}}
{{- if not (include "medrel.ownCertificate" .) }}
ca:
  tls:
    commonName: medrel
    dnsNames:
      - localhost
      {{- range list $name (printf "%s-%s" $name (include "medrel.front" .)) }}
      - {{ . }}
      - {{ . }}.{{ $namespace }}
      - {{ . }}.{{ $namespace }}.svc
      - {{ . }}.{{ $namespace }}.svc.{{ $.Values.clusterDomain }}
      {{- end }}
      {{- range .Values.tls.hosts }}
      - {{ quote . }}
      {{- end }}
    ipAddresses: [127.0.0.1]
{{- end }}
{{- if eq .Values.profile "services" }}
internal-ca:
  {{- range include "medrel.targets" . | splitList " " }}
  {{ . }}-tls:
    {{- /* The services admit only medrel-gateway. */}}
    commonName: medrel-{{ . }}
    dnsNames: [{{ $name }}-{{ . }}.{{ $namespace }}.svc]
    ipAddresses: [127.0.0.1]
  {{- end }}
{{- end }}
{{- end -}}
