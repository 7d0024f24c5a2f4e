package kube

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"mutbox/internal/fault"
)

// callTimeout bounds each call that is no stream.
const callTimeout = 30 * time.Second

// A resource is one kind of object, with the path of its API.
type resource struct{ api, group, name string }

var (
	pods     = resource{"/api/v1", "", "pods"}
	events   = resource{"/api/v1", "", "events"}
	jobs     = resource{"/apis/batch/v1", "batch", "jobs"}
	policies = resource{"/apis/networking.k8s.io/v1", "networking.k8s.io", "networkpolicies"}
)

// An api makes calls in one namespace. It does without the generated clients, which would compile every API there is.
type api struct {
	config    *rest.Config
	client    *rest.RESTClient
	namespace string
}

func newAPI(config *rest.Config, namespace string) (*api, error) {
	// The client decodes only the server's errors.
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent, config.WarningHandler = "mutbox", rest.NoWarnings{}
	// The default of five calls a second would take minutes to start a large run. A busy server says so, and is obeyed.
	config.QPS = -1
	// With no client of ours, a cluster that needs no TLS settings would get none at all.
	http, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, http)
	return &api{config, client, namespace}, err
}

func (a *api) request(verb string, of resource) *rest.Request {
	return a.client.Verb(verb).AbsPath(of.api).Namespace(a.namespace).Resource(of.name)
}

// call decodes the answer into answer, unless that is nil.
func (a *api) call(ctx context.Context, request *rest.Request, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result := request.Do(ctx)
	if err := result.Error(); err != nil || answer == nil {
		return err
	}
	body, _ := result.Raw()
	return json.Unmarshal(body, answer)
}

func withBody(request *rest.Request, contentType string, object any) *rest.Request {
	body, _ := json.Marshal(object) // the API's types cannot fail to marshal
	return request.SetHeader("Content-Type", contentType).Body(body)
}

// create fills in the object from the answer. Cancelling ctx does not interrupt it, because the server would finish
// the call anyway and keep an object that nobody knows of.
func (a *api) create(ctx context.Context, of resource, object any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return a.call(context.WithoutCancel(ctx), withBody(a.request("POST", of), runtime.ContentTypeJSON, object), object)
}

// remove deletes an object with all that it owns, even after ctx is cancelled.
func (a *api) remove(ctx context.Context, of resource, name string) error {
	request := a.request("DELETE", of).Name(name).Param("propagationPolicy", string(metav1.DeletePropagationBackground))
	if err := a.call(context.WithoutCancel(ctx), request, nil); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// failure turns an error of the cluster into a message with a hint. It leaves alone nil, cancellations and errors that
// are messages already.
func failure(action string, err error) error {
	if _, worded := errors.AsType[*fault.Error](err); worded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	const hint = "`mutbox doctor --sandbox kubernetes` checks the cluster and your rights in it"
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsNotFound(err) {
		return fault.Refuse("the cluster refuses to %s: %w", action, err).WithHint(hint)
	}
	return fault.Fail("the cluster could not %s: %w", action, err).WithHint(hint)
}
