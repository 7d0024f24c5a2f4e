package main

import (
	"cmp"
	"syscall"
	"time"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

const (
	// maxPollGap caps what one poll adds to the wall clock. If the supervisor was held up for longer, so was the job.
	maxPollGap = 500 * time.Millisecond
	// maxStretch is how many times its wall budget a job may take by waiting for a CPU.
	maxStretch = 20
)

// A reading is what a job has spent so far.
type reading struct{ cpu, wall, queued time.Duration }

// exceeds allows stretch times the budget.
func (now reading) exceeds(start reading, budget wire.Budget, stretch float64) wire.Ending {
	over := func(spent, allowed time.Duration) bool {
		return allowed > 0 && float64(spent) > stretch*float64(allowed)
	}
	wall := now.wall - start.wall
	switch {
	case over(now.cpu-start.cpu, budget.CPU):
		return wire.OutOfCPU
	case over(max(wall-(now.queued-start.queued), wall/maxStretch), budget.Wall):
		return wire.OutOfTime
	}
	return ""
}

// A meter measures one job against its budgets and limits.
type meter struct {
	s      *supervisor
	budget wire.Budget
	// base has the server's processes, whose own time is not the job's.
	base            map[int]bool
	cpuBefore       time.Duration
	started, polled time.Time
	spent           reading
	waits           map[int]time.Duration
	step            step
	stepStart       reading
	diskFilled      bool
}

func (s *supervisor) newMeter(budget wire.Budget) *meter {
	now := time.Now()
	m := &meter{s: s, budget: budget, started: now, polled: now, cpuBefore: reapedCPU()}
	if s.server != nil {
		m.base = s.server.base
		m.cpuBefore += m.cpuOf(s.server.listing)
	}
	return m
}

func reapedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (m *meter) cpuOf(processes []kernel.Process) (total time.Duration) {
	for _, p := range processes {
		if total += p.ReapedCPU; !m.base[p.PID] {
			total += p.CPU
		}
	}
	return total
}

// countCPU never lowers the count, since a process that is reaped during a listing is missed once.
func (m *meter) countCPU(processes []kernel.Process) {
	m.spent.cpu = max(m.spent.cpu, reapedCPU()+m.cpuOf(processes)-m.cpuBefore)
}

// countWall takes the thread that waited longest for a CPU as the one that held the job up.
func (m *meter) countWall(processes []kernel.Process) {
	waits := make(map[int]time.Duration, len(m.waits))
	for _, p := range processes {
		if !m.base[p.PID] {
			kernel.Queued(p, waits)
		}
	}
	var longest time.Duration
	for thread, wait := range waits {
		longest = max(longest, wait-m.waits[thread])
	}
	now := time.Now()
	m.spent.wall += min(now.Sub(m.polled), maxPollGap)
	m.spent.queued += longest
	m.polled, m.waits = now, waits
}

// poll returns why the job must end, or "".
func (m *meter) poll() wire.Ending {
	processes := m.s.table.List()
	m.countCPU(processes)
	m.countWall(processes)
	m.diskFilled = m.diskFilled || m.s.diskIsFull()
	// A new budget restarts the clocks too: the job writes its fields one by one, and may be stopped between them.
	if current, _ := m.s.shared.header(); current != m.step {
		m.step, m.stepStart = current, m.spent
	}
	limits := m.s.setup.Limits
	switch {
	case limits.Memory > 0 && overMemory(processes, limits.Memory):
		return wire.OutOfMemory
	case limits.Pids > 0 && !m.s.kernelLimitsPids() && countThreads(processes) > limits.Pids:
		return wire.OutOfProcesses
	}
	return cmp.Or(m.s.overPodLimit(), m.spent.exceeds(reading{}, m.budget, m.s.stretch), m.spent.exceeds(m.stepStart, m.step.budget, m.s.stretch))
}

// kernelLimitsPids is false in a pod, where any limit of the cgroup is the node's and not the user's.
func (s *supervisor) kernelLimitsPids() bool { return s.cgroup.Pids > 0 && s.setup.Pod == nil }

// finish returns a job's outcome. left lists the processes that outlive it. stop is the supervisor's reason for
// ending it; if there is none, its wait status says how it ended.
func (m *meter) finish(left []kernel.Process, stop wire.Ending, status syscall.WaitStatus, output *capture) *outcome {
	m.countCPU(left)
	o := &outcome{Result: wire.Result{CPU: m.spent.cpu, Wall: time.Since(m.started), Report: m.s.shared.report()}, diskFilled: m.diskFilled}
	switch {
	case stop != "" || output.flooded():
		o.Ending, o.ExitCode = cmp.Or(stop, wire.TooMuchOutput), int(syscall.SIGKILL)
	case status.Signaled():
		o.Ending, o.ExitCode = wire.Signalled, int(status.Signal())
	default:
		o.Ending, o.ExitCode = wire.Exited, status.ExitStatus()
	}
	o.Output = output.take()
	return o
}

// overMemory counts the server too, as a cold job would have to load the same things.
func overMemory(processes []kernel.Process, limit int64) bool {
	var resident, own int64
	for _, p := range processes {
		resident += p.Resident
	}
	if resident <= limit {
		return false
	}
	for _, p := range processes {
		own += kernel.OwnMemory(p)
	}
	return own > limit
}

func countThreads(processes []kernel.Process) (threads int) {
	for _, p := range processes {
		threads += p.Threads
	}
	return threads
}
