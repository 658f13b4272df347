{{- /* Takes the chart's context and a list of processes. */}}
{{- define "voxfold.processes" -}}
podSelector:
  matchLabels: {{- include "voxfold.selector" (list (index . 0) "") | nindent 4 }}
  matchExpressions:
    - {key: app.kubernetes.io/component, operator: In, values: {{ toJson (index . 1) }}}
{{- end }}

{{- /* Takes the chart's context, the policy's name and the processes that it is for. */}}
{{- define "voxfold.policy" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "voxfold.metadata" . | nindent 2 }}
spec:
  {{- include "voxfold.processes" (list (index . 0) (index . 2)) | nindent 2 }}
  policyTypes: [Ingress, Egress]
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $allowed := .Values.networkPolicy }}
{{- $services := keys .Values.services | sortAlpha }}
{{- $clients := prepend $services "gateway" }}
{{- $store := urlParse .Values.store.url }}
{{- $storePort := $allowed.store.port | default (regexFind ":[0-9]+$" $store.host | trimPrefix ":") | default (ternary 443 80 (eq $store.scheme "https")) }}
# This one shuts out everything but name lookups, and the others add to it.
{{ include "voxfold.policy" (list . "all" (concat $clients (list "broker" "migration"))) }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
{{ include "voxfold.policy" (list . "database" (list "gateway" "migration")) }}
  egress:
    - to: {{ toJson $allowed.database.peers }}
      ports: [{port: {{ $allowed.database.port }}}]
---
{{ include "voxfold.policy" (list . "store-and-queues" $clients) }}
  egress:
    - to: {{ toJson $allowed.store.peers }}
      ports: [{port: {{ $storePort }}}]
    - to:
        - {{ include "voxfold.processes" (list . (list "broker")) | indent 10 | trim }}
      ports: [{port: 4222}]
---
{{ include "voxfold.policy" (list . "gateway" (list "gateway")) }}
  ingress:
    - from: {{ toJson $allowed.clients }}
      ports: [{port: 8750}, {port: 8751}{{ if .Values.gateway.dicom }}, {port: 11112}{{ end }}]
    - from: {{ toJson $allowed.prometheus }}
      ports: [{port: 8750}]
  egress:
    - to:
        - {{ include "voxfold.processes" (list . $services) | indent 10 | trim }}
      ports: [{port: 8751}]
    {{- range $allowed.hospital }}
    - {{ toJson . }}
    {{- end }}
---
{{ include "voxfold.policy" (list . "services" $services) }}
  ingress:
    - from:
        - {{ include "voxfold.processes" (list . (list "gateway")) | indent 10 | trim }}
      ports: [{port: 8751}]
    - from: {{ toJson $allowed.prometheus }}
      ports: [{port: 8752}]
---
{{ include "voxfold.policy" (list . "broker" (list "broker")) }}
  ingress:
    - from:
        - {{ include "voxfold.processes" (list . $clients) | indent 10 | trim }}
        {{- range $allowed.subscribers }}
        - {{ toJson . }}
        {{- end }}
      ports: [{port: 4222}]
    - from:
        - {{ include "voxfold.processes" (list . (list "broker")) | indent 10 | trim }}
      ports: [{port: 6222}]
    {{- if .Values.keda.enabled }}
    - from: {{ toJson $allowed.keda }}
      ports: [{port: 8222}]
    {{- end }}
  egress:
    - to:
        - {{ include "voxfold.processes" (list . (list "broker")) | indent 10 | trim }}
      ports: [{port: 6222}]
{{- end }}
