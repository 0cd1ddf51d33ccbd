apiVersion: apps/v1
kind: Deployment
metadata:
  name: suasion
spec:
  # There may be no spare GPU for a new pod until an old one has gone.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: suasion
          image: suasion:cuda
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {cpu: "4", memory: 6Gi, nvidia.com/gpu: 1}
