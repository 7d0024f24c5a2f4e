package job

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/secrets"
	"mutbox/internal/store"
	"mutbox/sandbox"
	"mutbox/sandbox/backends"
)

// imageMark is a file that only mutbox's own image has.
const imageMark = "/etc/mutbox-image"

// accessVariables are those with which users reach their package indexes.
var accessVariables = []string{
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
	"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "npm_config_registry", "GOPROXY", "GOPRIVATE",
}

// connect finds the back end, and with it settles what --sandbox auto and --env auto mean.
func (j *job) connect(ctx context.Context) (err error) {
	cfg := *j.cfg
	if j.backend, cfg.Sandbox, err = j.findBackend(ctx); err != nil {
		return err
	}
	if j.kept != nil {
		j.kept.backend, j.kept.sandboxName = j.backend, cfg.Sandbox
	}
	info := j.backend.Info()
	cfg.OnHost = !info.Has(sandbox.Confines)
	inOwnImage := paths.Exists(imageMark)
	switch {
	case info.Has(sandbox.BuildsImages) && cfg.Env == "auto" && cfg.Image == "" && (!info.SeesHostFiles || inOwnImage):
		cfg.Env = "build"
	case cfg.OnHost && inOwnImage:
		j.notice("no engine's socket is mounted, so this container is itself the sandbox: " +
			"the tests have the network and the limits that docker run gave it, and can write to the mounted project")
	}
	if !info.Has(sandbox.RunsImages) && inOwnImage && cfg.Python == "" {
		// A .venv in the project would lead to the host's interpreter.
		cfg.Python = "python3"
	}
	j.cfg = &cfg
	return nil
}

// findBackend also returns the choice of --sandbox that it came to. A session stays with its first.
func (j *job) findBackend(ctx context.Context) (sandbox.Backend, string, error) {
	if j.kept != nil && j.kept.backend != nil {
		return j.kept.backend, j.kept.sandboxName, nil
	}
	name := j.cfg.Sandbox
	backend, err := backends.Connect(ctx, name, j.cfg.Cluster)
	if errors.Is(err, sandbox.ErrCannotConfine) && name == backends.Auto && j.askToRunUnconfined(err) {
		name = backends.Without(sandbox.Confines)[0]
		backend, err = backends.Connect(ctx, name, j.cfg.Cluster)
	}
	return backend, name, err
}

// isRemote is false until the job is connected.
func (j *job) isRemote() bool { return j.backend != nil && j.backend.Info().Has(sandbox.Remote) }

// askToRunUnconfined always asks the user, because --yes agrees only to building an environment.
func (j *job) askToRunUnconfined(cause error) bool {
	return j.ui.Confirm != nil && j.ui.Confirm("There is no Docker engine, and "+cause.Error()+
		".\nAs plain processes, the tests have your rights, and a mutant can delete your files. Run them so?")
}

// environment returns what a suite's containers have in them, and builds that if need be.
func (j *job) environment(ctx context.Context, found *lang.Suite) (_ images.Environment, name string, err error) {
	cfg := j.cfg
	if cfg.Image != "" {
		return images.Environment{Image: cfg.Image}, cfg.Image, nil
	}
	if cfg.Borrows() {
		host, err := images.Host(found.Mounts)
		return host, "host toolchain", err
	}
	plan, err := found.Recipe()
	if err != nil {
		return images.Environment{}, "", err
	}
	builder, builds := j.backend.(sandbox.ImageBuilder)
	if !builds {
		return images.Environment{}, "", sandbox.NeedsDocker("--env build")
	}
	log := &installLog{progress: j.ui.Progress, secrets: secrets.NewMasker(secrets.InVariables(cfg.Install.Env))}
	image, err := builder.Environment(ctx, sandbox.Build{
		Recipe: plan.WithSetupInImage(), Access: cfg.Install.Access, Owner: fmt.Sprintf("%.8x", sha256.Sum256([]byte(cfg.Root+"\n"+found.Name))),
		Network: cfg.Install.Network, Runtime: cfg.Runtime, Limits: j.limits(), Timeout: cfg.BaselineTimeout, Strict: cfg.Untrusted,
		Begin: func(pulls bool) (io.Writer, error) {
			log.begun = true
			return log, j.askToBuild(found.Name, plan, pulls)
		},
	})
	if log.begun && log.finish() {
		err = j.explainInstall(log, err)
		j.ui.Progress.Stage("preparing the sandbox")
	}
	return images.Environment{Image: image, Setup: plan.Setup}, "built on " + plan.Base, err
}

func (j *job) askToBuild(name string, plan images.Recipe, pulls bool) error {
	from := "start from the image "
	if pulls {
		from = "pull the image "
	}
	j.ui.Progress.Line(fmt.Sprintf("to build the environment for %s, mutbox will %s%s and install %.600s", name, from, plan.Base, plan.Installs))
	j.ui.Progress.Line("the packages' install scripts run in a container that has a network and the project's manifests")
	if j.cfg.Yes || j.ui.Confirm != nil && j.ui.Confirm("Go on?") {
		return nil
	}
	return fault.Refuse("the environment for %s is not built, as nobody has agreed to that", name).WithHint("pass --yes, or run mutbox image build in a terminal")
}

// explainInstall keeps the log, and adds its gist to a failure.
func (j *job) explainInstall(log *installLog, failure error) error {
	const name = "environment.log"
	if err := j.keepLog(name, log.text.Bytes()); err != nil {
		j.notice("the installation's log is not kept: " + err.Error())
	}
	if !errors.Is(failure, sandbox.ErrInstall) {
		return failure
	}
	hint := "the full log is in " + j.cfg.Root + "/" + store.Folder + "/" + name
	unpassed := slices.DeleteFunc(slices.Clone(accessVariables), func(name string) bool {
		return os.Getenv(name) == "" || lang.Env(j.cfg.Install.Env).Get(name) != ""
	})
	if len(unpassed) > 0 {
		hint += "; if it needs your settings, add --install-env " + strings.Join(unpassed, ",")
	}
	return fault.Refuse("%w: %s", failure, causeIn(log.text.Bytes())).WithHint("%s", hint)
}

// hintAtEnvironment replaces the hint to install a missing package, since doing so on the host would not help an image,
// and would run a stranger's scripts.
func (j *job) hintAtEnvironment(err error) error {
	if missing, is := errors.AsType[lang.Uninstalled](err); is && !j.cfg.Borrows() {
		missing.Refusal.Hint = "the containers have none of this machine's packages: declare it among the project's test dependencies, " +
			"or name an --image that has it; the output is in .mutbox/" + lang.BaselineLog
	}
	return err
}

func (j *job) setupFailed(result sandbox.Result) {
	text := "the project could not be installed in the sandbox, so the tests get only its files: " + causeIn(result.Output)
	if bytes.Contains(bytes.ToLower(result.Output), []byte("scm")) && !j.cfg.CopyGit {
		text += "; its version may need --copy-git"
	}
	j.notice(text)
}

// BuildEnvironments builds what a run would, and returns each suite's name with its image.
// If pushAs is not empty, there must be one suite, whose image goes to a registry under that name.
func BuildEnvironments(ctx context.Context, cfg *config.Config, ui UI, pushAs string) (lines []string, err error) {
	j := newJob(cfg, ui)
	defer j.close()
	if _, err := j.findMutants(ctx); err != nil {
		return nil, err
	}
	if err := j.connect(ctx); err != nil {
		return nil, err
	}
	suites, err := j.detect(ctx)
	if pushAs != "" && len(suites) > 1 {
		return nil, fault.Refuse("--push names one image, and the project has %d test suites", len(suites)).
			WithHint("choose one with --lang or --cwd, and push each under a name of its own")
	}
	for _, found := range suites {
		built, how, err := j.environment(ctx, found)
		if err == nil && pushAs != "" {
			j.ui.Progress.Stage("pushing the image")
			built.Image, err = j.backend.(sandbox.ImageBuilder).Push(ctx, built.Image, pushAs)
		}
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprintf("%s: %s, %s", found.Name, built.Image, how))
	}
	return lines, err
}
