package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// enforcePolicies stands in for a network plugin, which the test cluster's bridge is not. Like a real one, it acts a
// little after a policy or a pod appears.
func enforcePolicies(ts *testscript.TestScript, _ []string) {
	cluster, name, script := ts.Getenv("CLUSTER"), ts.Getenv("NAMESPACE"), ts.Getenv("SCRIPTS")+"/cluster"
	config, err := clientcmd.BuildConfigFromFlags("", cluster+"/kubeconfig")
	ts.Check(err)
	client, err := rest.HTTPClientFor(config)
	ts.Check(err)
	apply := func(rules string) error {
		nft := exec.Command(script, "run", cluster, "nft", "-f", "-")
		nft.Stdin = strings.NewReader(fmt.Sprintf("table bridge %s\ndelete table bridge %[1]s\n"+
			"table bridge %[1]s {\nchain pods {\ntype filter hook forward priority 0\n%s}\n}\n", name, rules))
		if output, err := nft.CombinedOutput(); err != nil {
			return fmt.Errorf("nft: %w: %s", err, output)
		}
		return nil
	}
	ts.Check(apply(""))
	ctx, stop := context.WithCancel(context.Background())
	var enforcing sync.WaitGroup
	enforcing.Go(func() {
		for applied := ""; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
			var pods corev1.PodList
			var policies networkingv1.NetworkPolicyList
			if fetch(client, config.Host+"/api/v1/namespaces/"+name+"/pods", &pods) != nil ||
				fetch(client, config.Host+"/apis/networking.k8s.io/v1/namespaces/"+name+"/networkpolicies", &policies) != nil {
				continue
			}
			if rules := egressRules(pods.Items, policies.Items); rules != applied && apply(rules) == nil {
				applied = rules
			}
		}
	})
	ts.Defer(func() { stop(); enforcing.Wait(); _ = apply("") })
}

func fetch(client *http.Client, url string, into any) error {
	answer, err := client.Get(url)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	return json.NewDecoder(answer.Body).Decode(into)
}

// egressRules knows only peers that are pods, and no ports.
func egressRules(pods []corev1.Pod, policies []networkingv1.NetworkPolicy) (rules string) {
	// A pod that has ended still shows its address, which another may have by now.
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.PodIP == "" || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	})
	selected := func(by *metav1.LabelSelector) (addresses []string) {
		for _, pod := range pods {
			if selector, err := metav1.LabelSelectorAsSelector(by); err == nil && selector.Matches(labels.Set(pod.Labels)) {
				addresses = append(addresses, pod.Status.PodIP)
			}
		}
		return addresses
	}
	drops := ""
	for _, policy := range policies {
		if !slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			continue
		}
		for _, from := range selected(&policy.Spec.PodSelector) {
			drops += "ip saddr " + from + " drop\n"
			for _, rule := range policy.Spec.Egress {
				for _, peer := range rule.To {
					for _, to := range selected(peer.PodSelector) {
						rules += "ip saddr " + from + " ip daddr " + to + " accept\n"
					}
				}
			}
		}
	}
	return rules + drops
}
