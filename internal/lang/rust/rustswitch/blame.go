package rustswitch

import (
	"regexp"
	"slices"

	"mutbox/internal/lang"
)

// An Error is one that the compiler found in a Rendering. A syntax error has no Code.
type Error struct {
	Code, Message string
	// Primary are the places at fault, and Related the others that it points to.
	Primary, Related []Place
}

// A Place is a byte of one of a Rendering's files.
type Place struct {
	File   string
	Offset int
}

// Blame takes out of the program whatever caused these errors, and reports whether it found anything to take out.
func (r *Rendering) Blame(errors []Error) bool {
	// The rest of the program has compiled before.
	if r.program.HasRuntimeConsts() {
		messages := make([]string, len(errors))
		for i, e := range errors {
			messages[i] = e.Message
		}
		r.program.RestoreConsts(messages)
		return true
	}
	return r.blamePrimary(errors) || r.blameRelated(errors)
}

func (r *Rendering) ownersOf(places []Place) (all []owner) {
	for _, place := range places {
		owners := r.owners[place.File]
		if at := slices.IndexFunc(owners, func(o owner) bool { return o.Start <= place.Offset && place.Offset < o.End }); at >= 0 {
			all = append(all, owners[at])
		}
	}
	return all
}

// blamePrimary deals with the errors that lie in functions.
func (r *Rendering) blamePrimary(errors []Error) (found bool) {
	// After a syntax error, the compiler may have misread the other copies of that function.
	garbled, hadChoices := map[*function]bool{}, map[*function]bool{}
	for _, e := range errors {
		for _, o := range r.ownersOf(e.Primary) {
			garbled[o.function] = garbled[o.function] || e.Code == "" && o.mutant != nil
		}
	}
	for _, e := range errors {
		for _, o := range r.ownersOf(e.Primary) {
			switch {
			case o.function == nil:
				continue
			case o.mutant != nil && e.Code == "":
				o.mutant.Number = 0
			case garbled[o.function]:
			case o.isSource && (o.function.dropChoices(o.choice) || hadChoices[o.function]):
				hadChoices[o.function] = true
			case o.mutant == nil:
				o.function.restore(false)
			case o.mutant.Number != 0:
				if o.mutant.Number = 0; r.isOwnFault(o, e) {
					o.mutant.Rejection = lang.FirstLine("error[" + e.Code + "]: " + e.Message)
				}
			}
			found = true
		}
	}
	return found
}

// isOwnFault reports whether a copy would have the error without the others. That also takes the function's unchanged copy
// to compile, so restore withdraws the answer if it does not.
func (r *Rendering) isOwnFault(at owner, e Error) bool {
	inOtherCopy := func(o owner) bool { return o.function == at.function && o.mutant != at.mutant && !o.isSignature }
	return !at.function.underMacro && !slices.ContainsFunc(r.ownersOf(slices.Concat(e.Primary, e.Related)), inOtherCopy)
}

// blameRelated deals with errors elsewhere, as when a copy makes a future that its caller cannot send to a thread.
// It takes out the least that they point to.
func (r *Rendering) blameRelated(errors []Error) bool {
	var owners []owner
	for _, e := range errors {
		owners = append(owners, r.ownersOf(slices.Concat(e.Primary, e.Related))...)
	}
	hasMutant := slices.ContainsFunc(owners, func(o owner) bool { return o.mutant != nil })
	hasFunction := slices.ContainsFunc(owners, func(o owner) bool { return o.function != nil })
	for _, o := range owners {
		switch {
		case o.mutant != nil:
			o.mutant.Number = 0
		case hasMutant:
		case o.function != nil:
			if !o.function.dropChoices(site{}) {
				o.function.restore(false)
			}
		case !hasFunction:
			for _, f := range o.file.functions {
				f.restore(false)
			}
		}
	}
	return len(owners) > 0
}

// restore leaves a function as it is in the source. Its rejections stand only if its unchanged copy has compiled.
func (f *function) restore(hasCompiled bool) {
	f.restored = true
	for _, s := range f.switches {
		if s.Number, s.Probe, s.Entry = 0, -1, -1; !hasCompiled {
			s.Rejection = ""
		}
	}
}

// CanRun reports whether the next Rendering can run, if it compiles. One that has a const fn only checks the copies.
func (p *Program) CanRun() bool {
	return p.constsChecked || !slices.ContainsFunc(p.functions(), (*function).isConst)
}

// Compiled is told that a Rendering which cannot run has compiled. The next makes each const fn an ordinary function,
// which can call the switch.
func (p *Program) Compiled() { p.constsChecked = true }

// HasRuntimeConsts reports whether any const fn is rendered as an ordinary function.
func (p *Program) HasRuntimeConsts() bool {
	return p.constsChecked && slices.ContainsFunc(p.functions(), (*function).isConst)
}

var (
	nonConstCall = regexp.MustCompile("cannot call non-const [a-z ]+ (`.*`)")
	identifier   = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
)

// RestoreConsts restores each const fn that the compiler says is needed at compile time, or all if it names none of them.
func (p *Program) RestoreConsts(messages []string) {
	needed := map[string]bool{}
	for _, message := range messages {
		// Any word of a path such as `Size::<T>::new` may be the function's name.
		for _, word := range identifier.FindAllString(lang.Capture(nonConstCall, message), -1) {
			needed[word] = true
		}
	}
	consts := slices.DeleteFunc(p.functions(), func(f *function) bool { return !f.isConst() })
	namesAny := slices.ContainsFunc(consts, func(f *function) bool { return needed[f.name] })
	for _, f := range consts {
		if needed[f.name] || !namesAny {
			f.restore(true)
		}
	}
}
