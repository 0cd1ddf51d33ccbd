apiVersion: apps/v1
kind: Deployment
metadata:
  name: suasion
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: suasion}
  template:
    metadata:
      labels: {app.kubernetes.io/name: suasion}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      # Longer than the longest drain_timeout and the commit after it.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: suasion
          image: suasion:cpu
          args: [run, --config=/etc/suasion/suasion.yaml]
          envFrom:
            - secretRef: {name: suasion, optional: true}
          ports:
            - {name: metrics, containerPort: 9090}
          # The port opens once the models are loaded.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          # The number of workers follows the CPU limit. Without one it would be the node's cores.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/suasion}
      volumes:
        - name: settings
          configMap: {name: suasion}
