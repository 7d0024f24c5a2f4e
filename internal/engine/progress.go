package engine

import "mutbox/internal/judge"

// A groupProgress shows the user how far the groups are, for as long as some are under way.
type groupProgress struct {
	update func(done, total int)
	ended  func()
}

func (g *groupProgress) show(observer Observer, count judge.GroupCount) {
	if g.ended == nil {
		g.update, g.ended = observer.Running("groups of survivors")
	}
	if g.update != nil {
		g.update(count.Done, count.Total)
	}
	if count.Done == count.Total {
		g.end()
	}
}

func (g *groupProgress) end() {
	if g.ended != nil {
		g.ended()
	}
	*g = groupProgress{}
}
