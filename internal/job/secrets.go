package job

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/changes"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/secrets"
	"mutbox/sandbox"
)

// findSecrets learns the values that the tests can read and must not show. A stranger's tests get no such files at all.
func (j *job) findSecrets() {
	values := secrets.InVariables(j.cfg.PassEnv)
	tracked, _ := changes.Tracked(j.cfg.Root) // the scan has refused an index that cannot be read
	withheld := map[string]bool{}
	for _, name := range j.tree.Files {
		kind := secrets.KindOf(name)
		_, ignored := slices.BinarySearch(j.tree.Ignored, name)
		if kind == secrets.Ordinary || kind != secrets.Variables && !ignored {
			continue
		}
		found := secrets.InFile(name, j.readSecrets(name))
		// The user's own settings for git may ignore a .env, and then the repository shows only that it is untracked.
		isPrivate := (ignored || tracked != nil && !tracked[name]) && (kind != secrets.Settings || len(found) > 0)
		if j.cfg.Untrusted && isPrivate && !slices.Contains(j.cfg.Files, name) && !slices.Contains(j.cfg.Files, "./"+name) {
			withheld[name] = true
			j.notice(name + " may hold secrets, so --untrusted keeps it from the tests")
		} else {
			values = append(values, found...)
		}
	}
	j.tree.Files = slices.DeleteFunc(j.tree.Files, func(name string) bool { return withheld[name] })
	// A report names the project's code, so a value such as the package's name is no secret.
	code := strings.Join(j.tree.Code, "\n")
	j.secrets = secrets.NewMasker(slices.DeleteFunc(values, func(value secrets.Value) bool { return strings.Contains(code, value.Text) }))
	if j.ui.Hide != nil {
		j.ui.Hide(j.secrets)
	}
}

// withoutLogins drops the files with which mutbox logs in to the back end, under whatever name the project has them.
func (j *job) withoutLogins(files []string) []string {
	for _, file := range j.backend.Info().LoginFiles {
		login, err := os.Stat(file)
		if err != nil {
			continue
		}
		files = slices.DeleteFunc(files, func(name string) bool {
			info, err := os.Lstat(filepath.Join(j.cfg.Root, name))
			isLogin := err == nil && os.SameFile(info, login)
			if isLogin {
				j.notice(name + " holds a login for a cluster, so the tests do not get it")
			}
			return isLogin
		})
	}
	return files
}

// readSecrets follows a symlink out of the project only if the tests can. In a container it leads nowhere, and what
// it points to must not get there by way of Unmask.
func (j *job) readSecrets(name string) []byte {
	dir := j.cfg.Root
	if target, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && j.backend != nil && !j.backend.Info().Has(sandbox.Isolated) {
		dir, name = filepath.Split(target)
	}
	if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() > secrets.MaxFileSize {
		return nil
	}
	contents, _ := project.ReadSource(dir, name) // the tests cannot read it either
	return contents
}

// A rewrite is Mask or Unmask. Text from the tests is masked before it is stored or shown. Stored text is unmasked
// before the engine gets it, since a test's ID may hold a secret.
type rewrite func(string) string

func (r rewrite) all(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = r(texts[i])
	}
	return texts
}

func (r rewrite) verdict(v model.Verdict) model.Verdict {
	v.Reason, v.Killer, v.Failure, v.CoveredBy = r(v.Reason), r(v.Killer), r(v.Failure), r.all(v.CoveredBy)
	return v
}

func (r rewrite) record(record model.Record) model.Record {
	record.Verdict = r.verdict(record.Verdict)
	if record.Quarantined != nil {
		test := *record.Quarantined
		test.Test, test.Name, test.Message = r(test.Test), r(test.Name), r(test.Message)
		record.Quarantined = &test
	}
	return record
}

func (r rewrite) baseline(baseline model.Baseline) model.Baseline {
	tests := make([]model.Test, len(baseline.Tests))
	for i, test := range baseline.Tests {
		tests[i] = model.Test{ID: r(test.ID), Name: r(test.Name), File: test.File, Function: r(test.Function)}
	}
	baseline.Tests = tests
	return baseline
}

func (j *job) masking() rewrite { return j.secrets.Mask }

func (j *job) unmasking() rewrite { return j.secrets.Unmask }
