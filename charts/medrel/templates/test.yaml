{{- if .Values.auth.generateKeys }}
{{- $name := include "medrel.name" . }}
{{- $chartsCA := not (include "medrel.ownCertificate" .) -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "medrel.metadata" (list $ "test" "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "medrel.pod" (list $ .Values.defaults) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: extract
      {{- include "medrel.container" (list $ false) | nindent 6 }}
      args:
        - extract
        - /etc/medrel/config/example.txt
        - --server={{ include "medrel.host" . }}:{{ .Values.service.grpcPort }}
        - --token-file=/etc/medrel/keys/helm-test
        {{- if $chartsCA }}
        - --server-ca=/etc/medrel/tls/ca.crt
        {{- end }}
        - --model={{ first .Values.models }}
      {{- with include "medrel.env" (list $ "test" dict) }}
      env: {{- trim . | nindent 8 }}
      {{- end }}
      resources: {{- toYaml .Values.defaults.resources | nindent 8 }}
      volumeMounts:
        - {name: config, mountPath: /etc/medrel/config, readOnly: true}
        - {name: keys, mountPath: /etc/medrel/keys, readOnly: true}
        {{- if $chartsCA }}
        - {name: tls, mountPath: /etc/medrel/tls, readOnly: true}
        {{- end }}
  volumes:
    - name: config
      configMap: {name: {{ $name }}}
    - name: keys
      secret:
        secretName: {{ $name }}-keys
        items: [{key: helm-test, path: helm-test}]
    {{- if $chartsCA }}
    - name: tls
      secret:
        secretName: {{ $name }}-tls
        items: [{key: ca.crt, path: ca.crt}]
    {{- end }}
{{- end }}
