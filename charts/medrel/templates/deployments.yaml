{{- $name := include "medrel.name" . }}
{{- range $target := include "medrel.targets" . | splitList " " }}
{{- $workload := include "medrel.workload" (list $ $target) | fromYaml }}
{{- $front := eq $target (include "medrel.front" $) }}
{{- $selector := include "medrel.selector" (list $ $target) }}
{{- $resources := $workload.resources }}
{{- if $workload.gpu }}{{ $resources = merge (deepCopy $resources) (dict "limits" (dict "nvidia.com/gpu" 1)) }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "medrel.metadata" (list $ $target $target) | nindent 2 }}
spec:
  {{- if eq $target "all" }}
  replicas: 1
  strategy: {type: Recreate}
  {{- else }}
  {{- if le (int $workload.maxReplicas) (int $workload.replicas) }}
  replicas: {{ int $workload.replicas }}
  {{- end }}
  {{- /* An old pod stays until DNS caches, which last 30 seconds, know the new one. */}}
  minReadySeconds: 30
  strategy:
    type: RollingUpdate
    {{- /* There may be no spare GPU for an extra pod. */}}
    rollingUpdate: {{ empty $workload.gpu | ternary "{maxSurge: 25%, maxUnavailable: 0}" "{maxSurge: 0, maxUnavailable: 1}" }}
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $selector) $workload.podLabels | toYaml | nindent 8 }}
      {{- /* Of all the mounted files, only these authorities are not read again when they change. */}}
      annotations: {{- merge (dict "checksum/trusted-cas" (sha256sum $.Values.trustedCAs)) $workload.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "medrel.pod" (list $ $workload) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $workload.drainSeconds 35 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
      {{- if $front }}
      initContainers:
        - name: models
          {{- include "medrel.container" (list $ $workload.gpu) | nindent 10 }}
          args: [setup]
          {{- with include "medrel.env" (list $ $target $workload) }}
          env: {{- trim . | nindent 12 }}
          {{- end }}
          resources: {{- toYaml $workload.resources | nindent 12 }}
          volumeMounts: {{- include "medrel.mounts" $ | nindent 12 }}
      {{- end }}
      containers:
        - name: medrel
          {{- include "medrel.container" (list $ $workload.gpu) | nindent 10 }}
          args: {{- include "medrel.args" (list $ $target $workload) | nindent 12 }}
          {{- with include "medrel.env" (list $ $target $workload) }}
          env: {{- trim . | nindent 12 }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 9090}
            {{- if $front }}
            - {name: https, containerPort: 8443}
            {{- end }}
          {{- /* /livez answers while models load, so there is no startup probe. */}}
          livenessProbe:
            httpGet: {path: /livez, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml $resources | nindent 12 }}
          volumeMounts:
            {{- include "medrel.mounts" $ | nindent 12 }}
            {{- if $front }}
            - {name: tls, mountPath: /etc/medrel/tls, readOnly: true}
            - {name: callers, mountPath: /etc/medrel/callers, readOnly: true}
            {{- end }}
            {{- if ne $target "all" }}
            - {name: internal, mountPath: /etc/medrel/internal, readOnly: true}
            {{- end }}
      volumes:
        - name: home
          {{- if eq $target "all" }}
          persistentVolumeClaim: {claimName: {{ $.Values.persistence.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {sizeLimit: 16Mi}
          {{- end }}
        - name: scratch
          emptyDir: {sizeLimit: {{ $workload.scratch }}}
        - name: config
          configMap: {name: {{ $name }}}
        {{- if $front }}
        - name: tls
          secret: {secretName: {{ include "medrel.tlsSecret" $ | quote }}, defaultMode: 0440}
        - name: callers
          secret: {secretName: {{ $name }}-callers, defaultMode: 0440}
        {{- end }}
        {{- if ne $target "all" }}
        - name: internal
          secret: {secretName: {{ $name }}-{{ $target }}-tls, defaultMode: 0440}
        {{- end }}
{{- end }}
