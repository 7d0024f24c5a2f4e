# A pod template under which many pods fit on one small node.
spec:
  containers:
    - name: tests
      resources: {requests: {cpu: 10m, memory: 64Mi}}
