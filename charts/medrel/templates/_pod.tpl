{{/* Takes (list $ GPU). */}}
{{- define "medrel.container" -}}
{{- $image := (first .).Values.image -}}
{{- $tag := $image.tag | default (first .).Chart.AppVersion -}}
{{- if last . }}{{ $tag = $image.cudaTag | default (printf "%s-cuda" (splitList "@" $tag | first)) }}{{ end -}}
image: {{ printf "%s:%s" $image.repository $tag | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes (list $ WORKLOAD). */}}
{{- define "medrel.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "medrel.name" $ }}
automountServiceAccountToken: false
{{- /* A Service named medrel would set MEDREL_* variables, which are flags. */}}
enableServiceLinks: false
securityContext: {{- toYaml $.Values.podSecurityContext | nindent 2 }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes (list $ TARGET WORKLOAD). */}}
{{- define "medrel.env" -}}
{{- $values := (first .).Values -}}
{{- $env := dict -}}
{{- if $values.trustedCAs }}{{ $_ := set $env "SSL_CERT_FILE" "/etc/medrel/config/trusted.crt" }}{{ end -}}
{{- if not (has (index . 1) (list "all" "scorer" "test")) -}}
  {{- $_ := set $env "MEDREL_DATABASE" (dict "valueFrom" (dict "secretKeyRef" (dict "name" $values.postgres.secret "key" $values.postgres.key))) -}}
  {{- $_ = set $env "MEDREL_BLOBS" $values.s3.url -}}
  {{- range $key := empty $values.s3.secret | ternary list (list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY") -}}
    {{- $_ = set $env $key (dict "valueFrom" (dict "secretKeyRef" (dict "name" $values.s3.secret "key" $key))) -}}
  {{- end -}}
{{- end -}}
{{- range $name, $value := (last .).env }}{{ $_ := set $env $name $value }}{{ end -}}
{{- range $name, $value := $env }}
- name: {{ quote $name }}
  {{- if kindIs "map" $value }}
  valueFrom: {{ toJson $value.valueFrom }}
  {{- else }}
  value: {{ quote $value }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* Takes (list $ TARGET WORKLOAD), and gives the arguments of `medrel serve`. */}}
{{- define "medrel.args" -}}
{{- $ := first . -}}
{{- $target := index . 1 -}}
{{- $workload := last . -}}
- serve
- {{ $target }}
- --listen=:50051
- --health=:9090
- --drain-delay=5s
- --drain-timeout={{ int $workload.drainSeconds }}s
{{- if eq $target (include "medrel.front" $) }}
- --http=:8443
- --tls-cert=/etc/medrel/tls/tls.crt
- --tls-key=/etc/medrel/tls/tls.key
- --callers=/etc/medrel/callers/callers.yaml
- --job-concurrency={{ int $.Values.jobs.concurrency }}
- --job-retention={{ $.Values.jobs.retention }}
{{- if $.Values.auth.clientCA }}
- --client-ca=/etc/medrel/config/client-ca.crt
{{- end }}
{{- if $.Values.auth.oidc.issuer }}
- {{ print "--oidc-issuer=" $.Values.auth.oidc.issuer | quote }}
- {{ print "--oidc-audience=" $.Values.auth.oidc.audience | quote }}
- {{ print "--oidc-roles-claim=" $.Values.auth.oidc.rolesClaim | quote }}
{{- end }}
{{- end }}
{{- if ne $target "all" }}
- --internal-cert=/etc/medrel/internal/tls.crt
- --internal-key=/etc/medrel/internal/tls.key
- --internal-ca=/etc/medrel/internal/ca.crt
{{- end }}
{{- if eq $target "gateway" }}
{{- range include "medrel.targets" $ | splitList " " | rest }}
- --{{ . }}=dns:///{{ include "medrel.name" $ }}-{{ . }}.{{ $.Release.Namespace }}.svc:50051
{{- end }}
{{- end }}
{{- if has $target (list "all" "tokenizer" "candidates" "inference") }}
- --model={{ join "," $.Values.models }}
{{- end }}
{{- if $workload.gpu }}
- --device=cuda
{{- end }}
{{- range $workload.args }}
- {{ quote . }}
{{- end }}
{{- end -}}

{{/* The mounts of every container of a workload. The root is read-only. */}}
{{- define "medrel.mounts" -}}
- {name: home, mountPath: /var/lib/medrel}
- {name: scratch, mountPath: /tmp}
- {name: config, mountPath: /etc/medrel/config, readOnly: true}
{{- end -}}
