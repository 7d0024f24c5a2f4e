package kube

import (
	"bytes"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"mutbox/internal/fault"
)

// A podTemplate is the part of a Pod that the user may set. It has no field that could open the sandbox.
type podTemplate struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		// Name is allowed so that a valid Pod is a valid template. It has no effect.
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		NodeSelector              map[string]string                 `json:"nodeSelector"`
		Affinity                  *corev1.Affinity                  `json:"affinity"`
		Tolerations               []corev1.Toleration               `json:"tolerations"`
		TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
		PriorityClassName         string                            `json:"priorityClassName"`
		SchedulerName             string                            `json:"schedulerName"`
		RuntimeClassName          string                            `json:"runtimeClassName"`
		ServiceAccountName        string                            `json:"serviceAccountName"`
		ImagePullSecrets          []corev1.LocalObjectReference     `json:"imagePullSecrets"`
		SecurityContext           struct {
			RunAsUser  *int64 `json:"runAsUser"`
			RunAsGroup *int64 `json:"runAsGroup"`
		} `json:"securityContext"`
		Containers []containerTemplate `json:"containers"`
	} `json:"spec"`
}

type containerTemplate struct {
	Name            string            `json:"name"`
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy"`
	Resources       struct {
		Requests corev1.ResourceList `json:"requests"`
		Limits   corev1.ResourceList `json:"limits"`
	} `json:"resources"`
}

var (
	// secondDocument matches YAML that goes on after a separator, which the parser would ignore.
	secondDocument = regexp.MustCompile(`(?ms)^[^#\s-].*^---.*^[^#\s-]`)
	// parserSteps is how the parser's errors begin.
	parserSteps = regexp.MustCompile(`^(error (converting YAML to JSON|unmarshaling JSON): |while decoding JSON: |json: |yaml: )+`)
)

func parseTemplate(text []byte) (t podTemplate, err error) {
	refuse := func(format string, args ...any) (podTemplate, error) {
		return t, fault.Refuse("--pod-template: "+format, args...).
			WithHint("a template is one Pod in YAML, with only the fields that docs/kubernetes.md lists")
	}
	if err := yaml.UnmarshalStrict(text, &t); err != nil {
		return refuse("%s", parserSteps.ReplaceAllString(err.Error(), ""))
	}
	user := t.Spec.SecurityContext.RunAsUser
	switch _, limitsMemory := t.tests().Resources.Limits[corev1.ResourceMemory]; {
	case secondDocument.Match(bytes.TrimPrefix(text, []byte("\ufeff"))):
		return refuse("it has more than one document")
	case t.Kind != "" && t.Kind != "Pod":
		return refuse("its kind is %q", t.Kind)
	case len(t.Spec.Containers) > 1 || slices.ContainsFunc(t.Spec.Containers, func(c containerTemplate) bool { return c.Name != testsContainer }):
		return refuse("its only container must be named %q", testsContainer)
	case limitsMemory:
		return refuse("the limit on memory follows from --memory and --disk")
	case user != nil && *user == 0:
		return refuse("the tests never run as root")
	}
	return t, nil
}

func (t podTemplate) tests() containerTemplate {
	if len(t.Spec.Containers) == 0 {
		return containerTemplate{}
	}
	return t.Spec.Containers[0]
}
