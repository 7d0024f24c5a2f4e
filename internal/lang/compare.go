package lang

import "mutbox/internal/model"

// EndOtherwise returns the IDs of the tests whose usual results do not come back in another run.
func EndOtherwise(usual, other []model.Result) (ids []string) {
	statuses := make(map[string]model.Status, len(other))
	for _, result := range other {
		statuses[result.Test] = result.Status
	}
	for _, result := range usual {
		if statuses[result.Test] != result.Status {
			ids = append(ids, result.Test)
		}
	}
	return ids
}
