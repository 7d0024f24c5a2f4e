package e2e

import (
	"crypto/rand"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"mutbox/internal/testkit"
)

var clusterFaults = flag.Bool("cluster-faults", false, "run testdata/cluster-faults, which takes five minutes")

// TestCluster is for scripts/task cluster.
func TestCluster(t *testing.T) { runOnCluster(t, "cluster") }

// TestClusterFaults is for scripts/task cluster-faults.
func TestClusterFaults(t *testing.T) {
	if !*clusterFaults {
		t.Skip("scripts/task cluster-faults runs it")
	}
	runOnCluster(t, "cluster-faults")
}

func runOnCluster(t *testing.T, folder string) {
	runScripts(t, folder, "CLUSTER="+testkit.Cluster(t), "CHECKOUT="+testkit.Root())
}

func unpackSample(ts *testscript.TestScript, args []string) {
	archive, err := txtar.ParseFile(filepath.Join(testkit.Root(), "test/e2e/testdata/script", args[0]+".txtar"))
	ts.Check(err)
	ts.Check(txtar.Write(archive, ts.Getenv("WORK")))
}

func namespace(ts *testscript.TestScript, _ []string) {
	cluster, private, name := ts.Getenv("CLUSTER"), ts.MkAbs(filepath.Join(ts.Getenv("WORK"), ".tmp")), "test-"+strings.ToLower(rand.Text()[:8])
	kubeconfig := filepath.Join(private, "kubeconfig")
	ts.Check(os.WriteFile(kubeconfig, []byte(ts.ReadFile(filepath.Join(cluster, "kubeconfig"))), 0o600))
	for variable, value := range map[string]string{
		"NAMESPACE": name, "KUBECONFIG": kubeconfig, "KUBECACHEDIR": filepath.Join(private, "kubectl"), "PATH": cluster + "/bin:" + ts.Getenv("PATH"),
		"MUTBOX_SANDBOX": "kubernetes", "MUTBOX_IMAGE": testkit.ClusterImage, "MUTBOX_POD_TEMPLATE": testkit.SmallPods(),
	} {
		ts.Setenv(variable, value)
	}
	ts.Check(ts.Exec("kubectl", "create", "namespace", name))
	ts.Defer(func() {
		_ = ts.Exec("kubectl", "--kubeconfig", cluster+"/kubeconfig", "delete", "namespace", name, "--wait=false")
	})
	ts.Check(ts.Exec("kubectl", "label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted"))
	ts.Check(ts.Exec("kubectl", "config", "set-context", "--current", "--namespace", name))
	ts.Check(ts.Exec("kubectl", "wait", "--for=create", "serviceaccount/default"))
}

// nothingLeft allows 30 s, in which nothing would go by a deadline, unless it is given a time.
func nothingLeft(ts *testscript.TestScript, args []string) {
	patience, err := time.ParseDuration(append(args, "30s")[0])
	ts.Check(err)
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		ts.Check(ts.Exec("kubectl", "get", "jobs,pods,networkpolicies", "--selector", "mutbox.run", "--output", "name"))
		if left := ts.ReadFile("stdout"); left == "" {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("these are left:\n%s", left)
		}
	}
}
