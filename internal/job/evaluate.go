package job

import (
	"bytes"
	"context"
	"encoding/json"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/model"
)

// Evaluate runs cfg.Script in a sandbox, and returns its settings as JSON.
func Evaluate(ctx context.Context, cfg *config.Config, ui UI) (settings []byte, err error) {
	j := newJob(cfg, ui)
	defer j.close()
	if err := j.scan(ctx); err != nil {
		return nil, err
	}
	if err := j.connect(ctx); err != nil {
		return nil, err
	}
	j.findSecrets()
	if err := j.findNeighbours(ctx); err != nil {
		return nil, err
	}
	found, err := all.Of(cfg.Script).Info().ConfigReader(&lang.Project{Context: ctx, Options: &j.cfg.Options, Tree: j.tree}, cfg.Script)
	if err != nil {
		return nil, err
	}
	result, err := j.runOnce(ctx, found, func(box lang.Box) []string { return found.Plain.Test(box, lang.RunOptions{}).Argv })
	if err != nil {
		return nil, err
	}
	output := bytes.TrimSpace(result.Output)
	if settings = output[bytes.LastIndexByte(output, '\n')+1:]; lang.ByEnding(result).Kind != model.Passed || !json.Valid(settings) {
		return nil, fault.Refuse("%s gives no settings: %s", cfg.Script, lang.Gist(output)).WithHint("mend it, or write a mutbox.toml, which may be empty")
	}
	return settings, nil
}
