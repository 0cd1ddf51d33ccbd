# Trains on mine.csv in the volume suasion-training, and leaves runs/mine/bundle there. It needs the Hugging Face hub.
# A new pod resumes from the checkpoint, so delete runs/mine and data/mine.yaml before training on a changed file.
apiVersion: batch/v1
kind: Job
metadata:
  name: suasion-train
spec:
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: import
          image: suasion:trainer
          command: [suasion]
          args: [import, labels, mine.csv]
          securityContext: &restricted
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: &work
            - {name: work, mountPath: /work}
      containers:
        - name: train
          image: suasion:trainer
          args: [data/mine.yaml]
          env:
            # PyTorch does not look at the CPU limit.
            - {name: OMP_NUM_THREADS, value: "4"}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
          securityContext: *restricted
          volumeMounts: *work
      volumes:
        - name: work
          persistentVolumeClaim: {claimName: suasion-training}
