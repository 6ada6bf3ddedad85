{{- $front := include "medrel.front" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "medrel.metadata" (list $ "" "") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "medrel.selector" (list $ $front) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .Values.service.grpcPort }}, targetPort: grpc, appProtocol: tls}
    - {name: https, port: {{ .Values.service.httpPort }}, targetPort: https, appProtocol: https}
{{- range $target := include "medrel.targets" . | splitList " " }}
---
apiVersion: v1
kind: Service
metadata: {{- include "medrel.metadata" (list $ $target $target) | nindent 2 }}
spec:
  clusterIP: None
  {{- if ne $target $front }}
  {{- /* A service answers no handshake until it is ready, and gRPC backs off for minutes from a name with no address. */}}
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "medrel.selector" (list $ $target) | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: tls}
    - {name: health, port: 9090, targetPort: health}
{{- end }}
