apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: suasion
spec:
  scaleTargetRef: {name: suasion}
  minReplicaCount: 1
  # KEDA also stops at the number of partitions.
  maxReplicaCount: 32
  triggers:
    - type: kafka
      # These repeat settings/suasion.yaml. KEDA connects from its own namespace, so the brokers must advertise full
      # names. TLS and SASL need a TriggerAuthentication too.
      metadata:
        bootstrapServers: kafka.default.svc:9092
        topic: posts
        consumerGroup: suasion
        offsetResetPolicy: earliest
        # For each pod. Lag counts work in flight too, so it must be several seconds of a pod's work.
        lagThreshold: "10000"
