package goswitch

import (
	"go/ast"
	"go/token"
	"regexp"

	"mutbox/mutators"
)

// Compiling a copy of the function for each mutant takes time that grows with the square of the function's size. So those
// copies are only type-checked, and the program that runs has a copy of just the statement, where it stands:
//
//	if Active == 7 { total -= n } else { total += n }
//
// That alone would prove nothing about a mutant, since the original beside it still uses each variable.

// statementsAround returns the innermost statement that holds a mutant and can have a probe before it, and the innermost
// one that can also stand in a block of its own. A span is empty if there is none.
func (f *File) statementsAround(u *unit, m mutators.Mutant) (probed, copied mutators.Span) {
	mutated := mutators.Span{Start: m.Start, End: m.End}
	var root ast.Node = u.value
	if u.function != nil {
		root = u.function.Body
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || !f.span(node).Contains(mutated) {
			return false
		}
		for _, statement := range statementsOf(node) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.LabeledStmt, *ast.DeclStmt: // a goto passes the probe, and a constant acts later
			default:
				if span := f.span(statement); span.Contains(mutated) {
					if probed = span; fitsInABlock(statement) && !mayDeclare.MatchString(m.Replacement) {
						copied = span
					}
				}
			}
		}
		return true
	})
	return probed, copied
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

// mayDeclare matches a replacement whose names the statements after it may see.
var mayDeclare = regexp.MustCompile(`:=|\b(var|const|type)\b`)

// fitsInABlock reports whether a statement means the same in a block of its own, and may be there twice.
func fitsInABlock(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return statement.Tok != token.DEFINE
	case *ast.BranchStmt:
		return statement.Tok != token.FALLTHROUGH
	}
	for node := range ast.Preorder(statement) {
		if _, isLabel := node.(*ast.LabeledStmt); isLabel {
			return false
		}
	}
	return true
}

// CopyWholeFunctions gives up the copies of single statements, for a program that does not compile with them.
// It reports whether there were any.
func (p *Program) CopyWholeFunctions() (found bool) {
	for _, s := range p.switches {
		found, s.statement = found || s.isInPlace(), mutators.Span{}
	}
	return found
}

func (s *Switch) isInPlace() bool { return s.statement != mutators.Span{} }
