package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A task is work for one worker. It may push further tasks.
type task func(*worker)

// A schedule has a queue of tasks for each mode, because a box that changes its mode loses its warm process.
type schedule struct {
	workers []*worker
	queues  [model.Plain + 1][]task
	busy    int
	// whenIdle starts the next stage, once no task is queued and none is running that could queue one.
	whenIdle func()
	// whenSpare has what may start before that, in turn, once a worker is free and only plain tasks are under way.
	// Those can take several runs from cold. switching counts the other tasks.
	whenSpare []func()
	switching int
	// failure, once set, ends the run.
	failure error
}

func (s *schedule) push(mode model.Mode, t task) { s.queues[mode] = append(s.queues[mode], t) }

func (s *schedule) pushFirst(mode model.Mode, t task) {
	s.queues[mode] = slices.Insert(s.queues[mode], 0, t)
}

func (s *schedule) idle() bool {
	return s.busy == 0 && len(s.queues[model.Warm])+len(s.queues[model.Fresh])+len(s.queues[model.Plain]) == 0
}

// take returns the next task for a worker whose box is in this mode, or nil.
func (s *schedule) take(current model.Mode) task {
	for s.failure == nil && s.idle() && s.whenIdle != nil {
		start := s.whenIdle
		s.whenIdle, s.whenSpare = nil, nil
		start()
	}
	for _, mode := range []model.Mode{current, model.Warm, model.Fresh, model.Plain} {
		if queue := s.queues[mode]; len(queue) > 0 && s.failure == nil {
			t := queue[0]
			if queue[0], s.queues[mode] = nil, queue[1:]; mode == model.Plain {
				return t
			}
			s.switching++
			return func(w *worker) {
				defer func() { s.switching-- }()
				t(w)
			}
		}
	}
	if s.failure != nil || s.switching > 0 || len(s.whenSpare) == 0 {
		return nil
	}
	start := s.whenSpare[0]
	s.whenSpare = s.whenSpare[1:]
	start()
	return s.take(current)
}
