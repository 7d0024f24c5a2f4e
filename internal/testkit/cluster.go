package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

const clusterVariable = "TESTKIT_CLUSTER"

// ClusterImage is loaded by scripts/cluster. It has the tests' Python with pytest, and a few shell tools.
const ClusterImage = "mutbox.test/python:1"

// SmallPods returns the file of a pod template under which many pods fit on one small node.
func SmallPods() string { return filepath.Join(Root(), "tools", "cluster", "small-pods.yaml") }

// Cluster returns the folder of the cluster that scripts/cluster has started. Tests use no other.
// The test skips without one even in CI, whose cluster is up only during the task that starts it.
func Cluster(t testing.TB) string {
	t.Helper()
	folder := os.Getenv(clusterVariable)
	if folder == "" {
		t.Skipf("skipped: no cluster: run scripts/task cluster, or set %s to the folder of one that scripts/cluster has started", clusterVariable)
	}
	return folder
}

// Kubeconfig returns the file with which to reach that cluster.
func Kubeconfig(t testing.TB) string { t.Helper(); return filepath.Join(Cluster(t), "kubeconfig") }
