package golang

import (
	"go/ast"
	"go/token"

	g "mutbox/mutators/internal/grammar"
)

// typing holds the types that the file itself shows. A type is the expression that spells it, and nil if unknown.
type typing struct {
	members map[member]ast.Expr
	types   g.Memo[ast.Expr, ast.Expr]
	lists   map[*ast.FieldList][]ast.Expr
	// joined holds the operands of a sum that is known to be a string.
	joined map[ast.Expr]bool
	// returns holds the zero values of each function's results.
	returns g.Memo[ast.Node, string]
}

// A member is a field or a method of a type that the file declares.
type member struct{ owner, name string }

// maxTypeNames bounds a chain like `type A B`, which may be a circle.
const maxTypeNames = 16

var (
	stringType, intType, boolType = ast.NewIdent("string"), ast.NewIdent("int"), ast.NewIdent("bool")

	numberTypes = set("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64 complex64 complex128")
	// stringMakers are the common functions of the standard library that return a string.
	stringMakers = set(`fmt.Sprint fmt.Sprintf fmt.Sprintln strconv.Itoa strconv.Quote strconv.FormatInt strconv.FormatUint
		strconv.FormatFloat strconv.FormatBool strings.Join strings.Repeat strings.Replace strings.ReplaceAll strings.ToLower
		strings.ToUpper strings.Trim strings.TrimLeft strings.TrimRight strings.TrimPrefix strings.TrimSuffix strings.TrimSpace
		path.Join path.Base path.Dir path/filepath.Join path/filepath.Base path/filepath.Dir os.Getenv`)
)

func (r *reader) learnMembers() {
	r.typing = typing{members: map[member]ast.Expr{}, lists: map[*ast.FieldList][]ast.Expr{}, joined: map[ast.Expr]bool{}}
	for n := range ast.Preorder(r.root) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv.NumFields() > 0 {
				r.members[member{lastName(baseType(n.Recv.List[0].Type)), n.Name.Name}] = n.Type
			}
		case *ast.TypeSpec:
			if structure, ok := n.Type.(*ast.StructType); ok && !r.isLocal(n) {
				for _, field := range structure.Fields.List {
					for _, name := range field.Names {
						r.members[member{n.Name.Name, name.Name}] = field.Type
					}
				}
			}
		}
	}
}

// baseType returns the T of `*T[K]`.
func baseType(typ ast.Expr) ast.Expr {
	switch typ := ast.Unparen(typ).(type) {
	case *ast.StarExpr:
		return baseType(typ.X)
	case *ast.IndexExpr:
		return typ.X
	case *ast.IndexListExpr:
		return typ.X
	default:
		return typ
	}
}

// underlying follows the file's own declarations as far as they go.
func underlying(typ ast.Expr) ast.Expr {
	for range maxTypeNames {
		name, ok := ast.Unparen(typ).(*ast.Ident)
		if !ok || name.Obj == nil {
			break
		}
		spec, ok := name.Obj.Decl.(*ast.TypeSpec)
		if !ok {
			break
		}
		typ = spec.Type
	}
	return ast.Unparen(typ)
}

// typesIn returns one type for each parameter or result.
func (r *reader) typesIn(list *ast.FieldList) []ast.Expr {
	types, known := r.lists[list]
	if !known && list != nil {
		for _, field := range list.List {
			for range max(1, len(field.Names)) {
				types = append(types, field.Type)
			}
		}
		r.lists[list] = types
	}
	return types
}

func (r *reader) typeOf(e ast.Expr) ast.Expr { return r.types.Get(e, r.infer) }

func (r *reader) infer(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			return stringType
		}
		return intType // any number will do, as all have one zero
	case *ast.Ident:
		return r.typeOfName(e)
	case *ast.CompositeLit:
		return e.Type
	case *ast.FuncLit:
		return e.Type
	case *ast.TypeAssertExpr:
		return e.Type
	case *ast.SliceExpr:
		if array, ok := underlying(r.typeOf(e.X)).(*ast.ArrayType); ok {
			return &ast.ArrayType{Elt: array.Elt}
		}
		return r.typeOf(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return &ast.StarExpr{X: r.typeOf(e.X)}
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD && (r.isString(e.X) || r.isString(e.Y)) {
			return stringType
		}
	case *ast.SelectorExpr:
		if owner, ok := baseType(r.typeOf(e.X)).(*ast.Ident); ok {
			return r.members[member{owner.Name, e.Sel.Name}]
		}
	case *ast.IndexExpr:
		return elementOf(r.typeOf(e.X))
	case *ast.CallExpr:
		return r.typeOfCall(e)
	}
	return nil
}

func (r *reader) typeOfName(name *ast.Ident) ast.Expr {
	if name.Obj == nil {
		if r.isBoolean(name) {
			return boolType
		}
		return nil
	}
	if function, ok := name.Obj.Decl.(*ast.FuncDecl); ok {
		return function.Type
	}
	d := r.declarations[name.Obj]
	if d.typ != nil {
		return d.typ
	}
	return r.typeOf(d.value)
}

func elementOf(typ ast.Expr) ast.Expr {
	switch typ := underlying(typ).(type) {
	case *ast.ArrayType:
		return typ.Elt
	case *ast.Ellipsis:
		return typ.Elt
	case *ast.MapType:
		return typ.Value
	}
	return nil
}

func (r *reader) typeOfCall(call *ast.CallExpr) ast.Expr {
	if signature := r.signatureOf(call); signature != nil {
		if results := r.typesIn(signature.Results); len(results) == 1 {
			return results[0]
		}
		return nil
	}
	name := r.qualified(call.Fun)
	if len(call.Args) == 0 {
		if method := lastName(call.Fun); method == "String" || method == "Error" {
			return stringType
		}
		return nil
	}
	switch {
	case stringMakers[name]:
		return stringType
	case name == "builtin.len" || name == "builtin.cap":
		return intType
	case name == "builtin.make":
		return call.Args[0]
	case name == "builtin.new":
		return &ast.StarExpr{X: call.Args[0]}
	case name == "builtin.append":
		return &ast.ArrayType{Elt: elementOf(r.typeOf(call.Args[0]))}
	case !is[*ast.StarExpr](ast.Unparen(call.Fun)) && r.plainZero(call.Fun) != "": // a conversion
		return call.Fun
	}
	return nil
}

func (r *reader) signatureOf(call *ast.CallExpr) *ast.FuncType {
	signature, _ := underlying(r.typeOf(call.Fun)).(*ast.FuncType)
	return signature
}

func (r *reader) isString(e ast.Expr) bool { return r.plainZero(r.typeOf(e)) == `""` }
