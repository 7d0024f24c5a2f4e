package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/wire"
)

// twoContexts writes a kubeconfig whose clusters are servers of the test, which give their names as their versions.
func twoContexts(t *testing.T) string {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	text := "current-context: one\ncontexts: [{name: one, context: {cluster: one}}, {name: two, context: {cluster: two, namespace: team}}]\nclusters:\n"
	for _, name := range []string{"one", "two"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"gitVersion": %q}`, name)
		}))
		t.Cleanup(server.Close)
		text += fmt.Sprintf("- {name: %s, cluster: {server: %q}}\n", name, server.URL)
	}
	folder := t.TempDir()
	testkit.PlantFiles(t, folder, map[string]string{"config": text, "empty": ""})
	t.Setenv("KUBECONFIG", filepath.Join(folder, "empty")+":"+filepath.Join(folder, "config"))
	return folder
}

func TestTheKubeconfigIsReadAsKubectlDoes(t *testing.T) {
	folder := twoContexts(t)
	for want, options := range map[string]sandbox.Cluster{
		"one default": {}, "two team": {Context: "two"}, "two mine": {Context: "two", Namespace: "mine"}, "one mine": {Kubeconfig: folder + "/config", Namespace: "mine"},
	} {
		backend, err := connect(t.Context(), options)
		testkit.Must(t, err)
		c := backend.(*cluster)
		if got := c.info.Version + " " + c.namespace; got != want {
			t.Errorf("%+v leads to %q, want %q", options, got, want)
		}
		if c.client.GetRateLimiter() != nil {
			t.Error("the client limits its own rate")
		}
		testkit.Must(t, c.Close())
	}
	for words, options := range map[string]sandbox.Cluster{
		`"three" does not exist`: {Context: "three"}, "no cluster is configured": {Kubeconfig: folder + "/empty"}, "no such file": {Kubeconfig: folder + "/absent"},
	} {
		_, err := connect(t.Context(), options)
		testkit.WantWords(t, err, true, words)
	}
}

func TestTheFilesThatHoldLoginsAreNamed(t *testing.T) {
	folder := twoContexts(t)
	testkit.PlantFiles(t, folder, map[string]string{"users": "users: [{name: other, user: {client-key: key, tokenFile: token}}]"})
	t.Setenv("KUBECONFIG", folder+"/config:"+folder+"/users")
	for explicit, want := range map[string][]string{
		"": {folder + "/config", folder + "/users", folder + "/key", folder + "/token"}, folder + "/config": {folder + "/config"},
	} {
		backend, err := connect(t.Context(), sandbox.Cluster{Kubeconfig: explicit})
		testkit.Must(t, err)
		if got := backend.Info().LoginFiles; !slices.Equal(got, want) {
			t.Errorf("with --kubeconfig %q: got %q", explicit, got)
		}
		testkit.Must(t, backend.Close())
	}
}

func TestTheManualsRoleIsWhatDoctorAsksFor(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "kubernetes.md"))
	testkit.Must(t, err)
	var role struct {
		Rules []struct{ APIGroups, Resources, Verbs []string }
	}
	testkit.Must(t, yaml.Unmarshal(regexp.MustCompile("(?m)^apiVersion: rbac[^`]*").Find(page), &role))
	var given, asked []string
	for _, rule := range role.Rules {
		given = append(given, fmt.Sprint(rule.APIGroups, rule.Resources, rule.Verbs))
	}
	for _, needed := range rights {
		asked = append(asked, fmt.Sprint([]string{needed.group}, []string{needed.String()}, needed.verbs))
	}
	if !slices.Equal(given, asked) {
		t.Errorf("the manual gives %q, and doctor asks for %q", given, asked)
	}
}

func TestTheManualLeadsFromANamespaceToAReport(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "kubernetes.md"))
	testkit.Must(t, err)
	if !regexp.MustCompile("(?s)as `role.yaml`.*create namespace mutbox.*-f role.yaml.*mutbox doctor.*mutbox run [^\n]*--report html").Match(page) {
		t.Error("a step is missing or out of order")
	}
	for _, command := range regexp.MustCompile(`mutbox \w+ --sandbox kubernetes.*`).FindAllString(string(page), -1) {
		if !strings.Contains(command, "--namespace mutbox") {
			t.Errorf("%q runs in another namespace", command)
		}
	}
}

// KUBECONFIG would give way to an exported MUTBOX_KUBECONFIG, or to a pod's own cluster if its file is missing.
func TestTasksReachOnlyTheTestCluster(t *testing.T) {
	tasks, err := os.ReadFile(filepath.Join(testkit.Root(), "Taskfile.yml"))
	testkit.Must(t, err)
	commands := regexp.MustCompile(`.*\n.*--sandbox kubernetes`).FindAllString(string(tasks), -1)
	isLoose := func(command string) bool {
		return !strings.Contains(command, `MUTBOX_KUBECONFIG="{{.CLUSTER}}/kubeconfig"`)
	}
	if len(commands) == 0 || slices.ContainsFunc(commands, isLoose) {
		t.Errorf("each of these must set MUTBOX_KUBECONFIG: %q", commands)
	}
}

func TestBudgetsGrowWithANodesSlowness(t *testing.T) {
	r := &run{leastEffort: 100}
	for effort, want := range map[time.Duration]float64{100: 1, 350: 3.5, 1e9: maxSlowness} {
		if got := (&node{run: r, greeting: wire.Greeting{Effort: effort}}).Slowness(); got != want {
			t.Errorf("an effort of %d gives %v", effort, got)
		}
	}
}

func TestLaterPodsGetTheFirstOnesImage(t *testing.T) {
	const digest = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	for _, c := range [][3]string{
		{"example.com/shop:1", "example.com/shop" + digest, "example.com/shop" + digest},
		{"python", "docker.io/library/python" + digest, "docker.io/library/python" + digest},
		{"shop:1", "docker.io/library/import-2026-01-01" + digest, "shop:1"},
		{"shop:1", digest[1:], "shop:1"},
	} {
		if got := pinned(c[0], c[1]); got != c[2] {
			t.Errorf("%s, found as %s, becomes %s", c[0], c[1], got)
		}
	}
	if sameImage("sha256:a", "sha256:b") || !sameImage("sha256:a", "sha256:a") {
		t.Error("images that were loaded by hand are not compared")
	}
}
