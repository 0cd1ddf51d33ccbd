# The pods share the named job's range, and one that is started again resumes it. Give each new range a new name.
apiVersion: batch/v1
kind: Job
metadata:
  name: suasion-replay
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: OnFailure
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: replay
          image: suasion:cpu
          args: [replay, --config=/etc/suasion/suasion.yaml, --from=48h, --to=latest, --job=last-two-days]
          envFrom:
            - secretRef: {name: suasion, optional: true}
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
