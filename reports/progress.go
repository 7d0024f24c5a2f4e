package reports

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	logEvery    = 10 * time.Second
	// paceWindow is how far back the estimate of the time left looks.
	paceWindow = time.Minute
	barCells   = 20
	eraseLine  = "\r\x1b[K"
)

// Progress shows how a run is going: a bar on a terminal, and otherwise a plain line now and then.
// Its methods may be called from any goroutine, and Update only counts: a timer does the drawing.
type Progress struct {
	out                io.Writer
	interactive, color bool

	mu     sync.Mutex
	stage  string
	doing  []*activity
	total  int
	counts Counts
	pace   []paceSample
	drawn  bool        // the bar is on the screen
	logged time.Time   // when the last plain line was due
	timer  *time.Timer // calls tick; nil while stopped
}

// An activity is work that the user waits for, such as a run of the tests. total is 0 while it is not known.
type activity struct {
	title       string
	started     time.Time
	done, total int
}

func (a *activity) phrase() span {
	text := a.title + ": "
	if a.total > 0 {
		text += fmt.Sprintf("%d of %d, ", a.done, a.total)
	}
	return span{fmt.Sprintf("%s%.0f s", text, time.Since(a.started).Seconds()), cyan}
}

type paceSample struct {
	at   time.Time
	done int
}

// NewProgress returns a Progress that shows nothing until Start or Stage.
func NewProgress(w io.Writer, interactive, color bool) *Progress {
	return &Progress{out: w, interactive: interactive, color: color, counts: Counts{}}
}

// Start counts from zero towards total verdicts, or with no end if that is 0, and ends the current stage.
func (p *Progress) Start(total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total, p.counts, p.pace, p.stage = total, Counts{}, nil, ""
	p.startTimer()
}

// Stage names what the run is doing now.
func (p *Progress) Stage(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = name
	p.startTimer()
}

// Activity shows a title, how many of its parts are done and the time so far, in place of the stage, until ended is called.
func (p *Progress) Activity(title string) (update func(done, total int), ended func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := &activity{title: title, started: time.Now()}
	p.doing = append(p.doing, a)
	p.startTimer()
	update = func(done, total int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		a.done, a.total = done, total
	}
	return update, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.doing = slices.DeleteFunc(p.doing, func(other *activity) bool { return other == a })
	}
}

// Update records that a verdict changed. For a first verdict, from is Pending.
func (p *Progress) Update(from, to Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if from != Pending {
		p.counts[from]--
	}
	if to != Pending {
		p.counts[to]++
	}
}

// Line prints text, made printable, above the bar.
func (p *Progress) Line(text string) {
	fmt.Fprintln(p.Above(p.out), Printable(strings.TrimSuffix(text, "\n")))
}

// Above wraps a stream that goes to the bar's terminal, so that whole lines appear above the bar.
// They are written as they are, colours included, so the caller makes them printable.
func (p *Progress) Above(out io.Writer) io.Writer { return aboveBar{p, out} }

type aboveBar struct {
	progress *Progress
	out      io.Writer
}

func (a aboveBar) Write(lines []byte) (int, error) {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	a.progress.erase()
	return a.out.Write(lines)
}

// Stop takes the bar away. It may be called twice, and Line still works afterwards.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.erase()
}

func (p *Progress) startTimer() {
	if p.timer == nil {
		p.timer, p.logged = time.AfterFunc(redrawEvery, p.tick), time.Now()
	}
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Reset(redrawEvery)
	now := time.Now()
	p.pace = append(p.pace, paceSample{now, p.counts.total()})
	for now.Sub(p.pace[0].at) > paceWindow {
		p.pace = p.pace[1:]
	}
	switch {
	case p.interactive:
		p.write(eraseLine + p.barLine().render(p.color))
		p.drawn = true
	case now.Sub(p.logged) >= logEvery:
		p.logged = now
		p.write(joined(p.phrases(), dot).render(false) + "\n")
	}
}

// phrases returns the parts of the progress line. The most useful come first, as a narrow terminal drops the last.
func (p *Progress) phrases() []span {
	var phrases []span
	for _, a := range p.doing {
		phrases = append(phrases, a.phrase())
	}
	if p.stage != "" && len(p.doing) == 0 {
		phrases = append(phrases, span{p.stage, cyan})
	}
	if p.total == 0 {
		return append(phrases, p.counts.phrases()...)
	}
	first, last := p.pace[0], p.pace[len(p.pace)-1]
	phrases = append(phrases, span{fmt.Sprintf("%d/%d", last.done, p.total), bold})
	// An activity gives few verdicts, so their pace says nothing then.
	if elapsed := last.at.Sub(first.at); len(p.doing) == 0 && elapsed >= time.Second && last.done > first.done && last.done < p.total {
		left := elapsed / time.Duration(last.done-first.done) * time.Duration(p.total-last.done)
		phrases = append(phrases, span{durationText(max(left.Round(time.Second), time.Second)) + " left", plain})
	}
	return append(phrases, p.counts.phrases()...)
}

// barLine returns the bar and its phrases. It is narrower than the terminal, because a line that wraps cannot be erased.
func (p *Progress) barLine() line {
	width := p.width()
	l := joined(p.phrases(), dot)
	if p.total > 0 {
		cells := min(barCells, width/8)
		full := min(max(cells*p.counts.total()/p.total, 0), cells)
		l = append(line{{strings.Repeat("█", full), cyan}, {strings.Repeat("░", cells-full) + " ", dim}}, l...)
	}
	for len(l) > 0 && (l.width() >= width || l[len(l)-1] == dot) {
		l = l[:len(l)-1]
	}
	return l
}

func (p *Progress) width() int {
	if file, ok := p.out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

func (p *Progress) erase() {
	if p.drawn {
		p.write(eraseLine)
		p.drawn = false
	}
}

// write ignores errors: a run must not fail because nobody watches it.
func (p *Progress) write(text string) { _, _ = io.WriteString(p.out, text) }
