package operation

import (
	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/waypost/waypost/models"
)

// checkNulls refuses a variable that is null where a value is needed. Validation
// lets that pass when the variable has a default, and gqlgen would then panic.
func checkNulls(prepared *graphql.OperationContext) gqlerror.List {
	for name, value := range prepared.Variables {
		if value == nil && variableName(name).isNeededIn(prepared.Operation.SelectionSet) {
			return Faults(models.Errorf(models.Invalid, name, "$%s cannot be null where it is used", name))
		}
	}
	return nil
}

type variableName string

func (v variableName) isNeededIn(selections ast.SelectionSet) bool {
	for _, selection := range selections {
		var arguments ast.ArgumentList
		var directives ast.DirectiveList
		var children ast.SelectionSet
		switch s := selection.(type) {
		case *ast.Field:
			arguments, directives, children = s.Arguments, s.Directives, s.SelectionSet
		case *ast.InlineFragment:
			directives, children = s.Directives, s.SelectionSet
		case *ast.FragmentSpread:
			directives, children = s.Directives, s.Definition.SelectionSet
		}
		if v.isNeededByAny(arguments) || v.isNeededIn(children) {
			return true
		}
		for _, directive := range directives {
			if v.isNeededByAny(directive.Arguments) {
				return true
			}
		}
	}
	return false
}

func (v variableName) isNeededByAny(arguments ast.ArgumentList) bool {
	for _, argument := range arguments {
		if v.isNeededBy(argument.Value) {
			return true
		}
	}
	return false
}

func (v variableName) isNeededBy(value *ast.Value) bool {
	if value.Kind == ast.Variable {
		return value.Raw == string(v) && value.ExpectedType != nil && value.ExpectedType.NonNull
	}
	for _, child := range value.Children {
		if v.isNeededBy(child.Value) {
			return true
		}
	}
	return false
}
