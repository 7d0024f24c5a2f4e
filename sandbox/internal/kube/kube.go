// Package kube is the back end whose boxes are pods of a Kubernetes cluster.
//
// Each pod belongs to a Job (jobs.go) and runs the user's image (spec.go, template.go). One watch follows them all
// (watch.go, status.go), and each is checked for what the cluster has added (admitted.go). The supervisor is sent in
// through exec and then reached through a second one (start.go, stream.go, node.go), and gets the project only once the
// pod is shown to have no network (network.go, proof.go).
package kube

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/version"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubectl knows this kind of login too
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

// defaultWorkers stands for the cluster's CPUs, of which a user's share cannot be known.
const defaultWorkers = 4

// Kind is never taken by --sandbox auto, since it sends the project to other machines.
var Kind = sandbox.Kind{Name: "kubernetes", Traits: traits, ConnectTo: connect}

const traits = sandbox.Confines | sandbox.Isolated | sandbox.RunsImages | sandbox.Remote

// A cluster is a connection to one namespace.
type cluster struct {
	*api
	info     sandbox.Info
	options  sandbox.Cluster
	template podTemplate
}

// silenceClient keeps the client's own log off the terminal. Its errors are returned too.
var silenceClient = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

func connect(ctx context.Context, options sandbox.Cluster) (sandbox.Backend, error) {
	silenceClient()
	template, err := parseTemplate(options.PodTemplate)
	if err != nil {
		return nil, err
	}
	loader := newLoader(options)
	config, namespace, err := loadConfig(loader)
	if err != nil {
		return nil, err
	}
	c := &cluster{options: options, template: template}
	if c.api, err = newAPI(config, namespace); err != nil {
		return nil, fault.Refuse("the kubeconfig cannot be used: %w", err)
	}
	var server version.Info
	if err := c.call(ctx, c.client.Get().AbsPath("/version"), &server); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fault.Fail("the cluster at %s does not answer: %w", config.Host, err).WithHint("check your context and login with: kubectl get pods")
	}
	c.info = sandbox.Info{Traits: traits, ID: "kubernetes", Title: "kubernetes, namespace " + namespace, Version: server.GitVersion, CPUs: defaultWorkers}
	c.info.LoginFiles = loginFiles(loader)
	return c, nil
}

// newLoader follows kubectl's rules. Inside a pod, and with no kubeconfig, they lead to the pod's service account.
func newLoader(options sandbox.Cluster) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = options.Kubeconfig, nil, false
	overrides := &clientcmd.ConfigOverrides{CurrentContext: options.Context}
	overrides.Context.Namespace = options.Namespace
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

// loginFiles returns the kubeconfigs, and the keys and tokens that they name for any of their users.
func loginFiles(loader clientcmd.ClientConfig) []string {
	files := slices.Clone(loader.ConfigAccess().GetLoadingPrecedence())
	merged, _ := loader.RawConfig() // loadConfig has reported any error
	for _, user := range merged.AuthInfos {
		files = append(files, user.ClientKey, user.TokenFile)
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

func loadConfig(loader clientcmd.ClientConfig) (config *rest.Config, namespace string, err error) {
	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, "", fault.Refuse("no cluster is configured").WithHint("set KUBECONFIG or pass --kubeconfig, and choose a context with --kube-context")
	case err != nil:
		return nil, "", fault.Refuse("the kubeconfig cannot be used: %w", err).WithHint("kubectl config get-contexts shows what it has")
	}
	return config, namespace, nil
}

func (c *cluster) Info() sandbox.Info { return c.info }

func (c *cluster) Close() error {
	c.client.Client.CloseIdleConnections()
	return nil
}
