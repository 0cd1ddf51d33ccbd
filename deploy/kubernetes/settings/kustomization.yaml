apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The generated name changes with the file, so new settings roll the pods.
configMapGenerator:
  - name: suasion
    files: [suasion.yaml]
