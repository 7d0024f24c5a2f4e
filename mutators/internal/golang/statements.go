package golang

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

func (r *reader) statement(n ast.Stmt) {
	switch n := n.(type) {
	case *ast.ExprStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		r.effect(n)
	case *ast.IncDecStmt:
		r.Add(g.Site{Role: g.Step, Span: r.tokenAt(n.TokPos, n.Tok), Token: prefixTokens[n.Tok.String()]})
		r.effect(n)
	case *ast.AssignStmt:
		r.assignment(n)
	case *ast.ReturnStmt:
		r.returned(n)
	case *ast.IfStmt:
		r.conditional(n)
	case *ast.ForStmt:
		if n.Cond != nil {
			r.Add(r.condition(g.LoopCondition, n.Cond))
		} else if !r.terminating[n] {
			r.leaveAtOnce(n.Body)
		}
	case *ast.RangeStmt:
		r.leaveAtOnce(n.Body)
	case *ast.BranchStmt:
		r.jump(n)
	case *ast.BlockStmt:
		switch parent := r.parents[n].(type) {
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			r.arms(parent, n.List)
		case *ast.FuncDecl, *ast.FuncLit:
			if len(n.List) > 0 {
				r.body(parent, n.List[0])
			}
		}
	}
}

func (r *reader) assignment(n *ast.AssignStmt) {
	switch n.Tok {
	case token.DEFINE:
		return
	case token.ASSIGN:
		if r.isDiscard(n) {
			return
		}
		if clause, ok := r.parents[n].(*ast.CommClause); !ok || clause.Comm != n {
			r.assigned(n)
		}
	default:
		r.compound(n)
	}
	r.effect(n)
}

// isDiscard finds `_ = x` and `_ = b[3]`, which only speak to the compiler.
func (r *reader) isDiscard(n *ast.AssignStmt) bool {
	if unary, ok := n.Rhs[0].(*ast.UnaryExpr); ok && unary.Op == token.ARROW {
		return false
	}
	return len(n.Lhs) == 1 && lastName(n.Lhs[0]) == "_" && !is[*ast.CallExpr](n.Rhs[0])
}

// effect drops a statement, or keeps it from running if the compiler needs to see it.
func (r *reader) effect(n ast.Stmt) {
	parent, span := r.parents[n], r.span(n)
	list, labelled := statementsOf(parent), is[*ast.LabeledStmt](parent)
	if inHeader := len(list) == 0 || n.Pos() < list[0].Pos(); inHeader && !labelled || r.terminating[n] {
		return
	}
	s := g.Site{Role: g.Statement, Span: span, Removal: g.Edit{Span: span}}
	if labelled || !r.canDrop(span) {
		s.Removal.Text = "if false { " + r.textOf(n) + " }"
	}
	r.Add(s)
}

// condition spells true and false so that the last use of a name stays.
func (r *reader) condition(role g.Role, e ast.Expr) g.Site {
	s := g.Site{Role: role, Span: r.span(e), Token: r.truthOf(e), Operands: []g.Operand{r.operand(e)}}
	s.Spell = map[g.Token]string{g.True: "true", g.False: "false"}
	if negation, ok := e.(*ast.UnaryExpr); ok && negation.Op == token.NOT {
		s.Token, s.Operands[0] = g.Not, r.operand(negation.X)
	}
	if !r.canDrop(s.Span) {
		text := r.textOf(e)
		if bindingOf(e) <= g.Binding(token.LAND.Precedence()) {
			text = "(" + text + ")"
		}
		s.Spell = map[g.Token]string{g.True: "true || " + text, g.False: "false && " + text}
	}
	return s
}

func (r *reader) conditional(n *ast.IfStmt) {
	condition := r.condition(g.Condition, n.Cond)
	r.Add(condition)
	if other, ok := n.Else.(*ast.BlockStmt); ok {
		r.Branches(g.Operand{Span: r.span(n.Body)}, g.Operand{Span: r.span(other)})
	}
	// Spelled as the false condition, a removal is one mutant with it, and not its twin.
	never := g.Edit{Span: condition.Span, Text: condition.Spell[g.False]}
	if isErrorCheck(n.Cond) {
		r.Add(g.Site{Role: g.Handler, Span: condition.Span, Removal: never})
	}
	if n.Else == nil && len(n.Body.List) > 0 && r.leavesFunction(n.Body.List[0]) {
		r.Add(g.Site{Role: g.Guard, Span: condition.Span, Removal: never})
	}
}

var errorName = regexp.MustCompile(`^[a-z]?err\d*$|^err[A-Z]|Err(or)?$`)

func isErrorCheck(condition ast.Expr) bool {
	test, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && lastName(test.Y) == "nil" && errorName.MatchString(lastName(test.X))
}

func (r *reader) leavesFunction(n ast.Stmt) bool { return r.isPanic(n) || is[*ast.ReturnStmt](n) }

func (r *reader) isPanic(n ast.Stmt) bool {
	if statement, ok := n.(*ast.ExprStmt); ok {
		call, ok := statement.X.(*ast.CallExpr)
		return ok && r.qualified(call.Fun) == "builtin.panic"
	}
	return false
}

// leaveAtOnce empties a loop by a break, since no literal is empty for every type that one can range over.
func (r *reader) leaveAtOnce(body *ast.BlockStmt) {
	if len(body.List) > 0 {
		r.Add(g.Site{Role: g.LoopItems, Span: r.tokenAt(body.Lbrace, token.LBRACE), Spell: map[g.Token]string{g.NoItems: "{ break;"}})
	}
}

func (r *reader) jump(n *ast.BranchStmt) {
	if n.Tok == token.BREAK && r.target(n, isLoop) != nil || n.Tok == token.CONTINUE && !r.terminating[r.target(n, isBreakable)] {
		r.Add(g.Site{Role: g.Jump, Span: r.tokenAt(n.TokPos, n.Tok), Token: constantTokens[n.Tok.String()]})
	}
}

// target returns the statement of a kind that a jump from here would leave, or nil.
func (r *reader) target(jump *ast.BranchStmt, isKind func(ast.Node) bool) ast.Node {
	for n := r.parents[jump]; n != nil && !is[*ast.FuncLit](n); n = r.parents[n] {
		labelled, hasLabel := r.parents[n].(*ast.LabeledStmt)
		if isKind(n) && (jump.Label == nil || hasLabel && labelled.Label.Name == jump.Label.Name) {
			return n
		}
	}
	return nil
}

func isLoop(n ast.Node) bool { return is[*ast.ForStmt](n) || is[*ast.RangeStmt](n) }

func isBreakable(n ast.Node) bool {
	return isLoop(n) || is[*ast.SwitchStmt](n) || is[*ast.TypeSwitchStmt](n) || is[*ast.SelectStmt](n)
}

func (r *reader) arms(choice ast.Node, arms []ast.Stmt) {
	if len(arms) < 2 {
		return
	}
	plain, isPlain := choice.(*ast.SwitchStmt)
	// Only among distinct values does an empty arm keep nothing from the others.
	emptyIsIdle := isPlain && plain.Tag != nil && !slices.ContainsFunc(arms, isDefault)
	for i, arm := range arms {
		span := r.span(arm)
		switch last := i == len(arms)-1; {
		case isDefault(arm) && r.terminating[choice], last && fallsThrough(arms[i-1]):
			continue
		case len(statementsOf(arm)) == 0 && (emptyIsIdle || isDefault(arm)) && (i == 0 || !fallsThrough(arms[i-1])):
			continue
		}
		r.removable(g.Arm, arm, syntax.Between(span.Start, r.afterSemicolon(span.End)), "")
	}
}

// afterSemicolon passes the semicolon that ends a statement, if it is written.
func (r *reader) afterSemicolon(end int) int {
	if r.text[end] == ';' {
		return end + 1
	}
	return end
}

// isDefault is false for the default of a select, which neither ends a function nor does nothing.
func isDefault(arm ast.Stmt) bool {
	clause, ok := arm.(*ast.CaseClause)
	return ok && clause.List == nil
}

func fallsThrough(arm ast.Stmt) bool {
	jump, ok := lastOf(statementsOf(arm)).(*ast.BranchStmt)
	return ok && jump.Tok == token.FALLTHROUGH
}

func lastOf(list []ast.Stmt) ast.Stmt {
	for _, n := range slices.Backward(list) {
		if !is[*ast.EmptyStmt](n) {
			return n
		}
	}
	return nil
}

// markTerminating marks what must not let control pass, or the compiler misses a return.
func (r *reader) markTerminating(n ast.Stmt) {
	if n == nil {
		return
	}
	r.terminating[n] = true
	var arms []ast.Stmt
	switch n := n.(type) {
	case *ast.LabeledStmt:
		arms = []ast.Stmt{n.Stmt}
	case *ast.IfStmt:
		arms = []ast.Stmt{n.Body, n.Else}
	case *ast.SwitchStmt:
		arms = n.Body.List
	case *ast.TypeSwitchStmt:
		arms = n.Body.List
	case *ast.SelectStmt:
		arms = n.Body.List
	default:
		arms = []ast.Stmt{lastOf(statementsOf(n))}
	}
	for _, arm := range arms {
		r.markTerminating(arm)
	}
}
