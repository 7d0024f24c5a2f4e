apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://@FOLDER@/containerd.sock
podLogsDir: "@FOLDER@/state/logs"
tlsCertFile: "@FOLDER@/cert.pem"
tlsPrivateKeyFile: "@FOLDER@/key.pem"
authentication: {x509: {clientCAFile: "@FOLDER@/cert.pem"}}
cgroupDriver: cgroupfs
# These leave the machine as it is.
protectKernelDefaults: true
makeIPTablesUtilChains: false
failSwapOn: false
# A full disk must not cost the images, which could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
