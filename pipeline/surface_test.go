package pipeline_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/suasion/suasion/pipeline"
)

// An importer cannot name a type under internal, so none may be reachable from the API.
func TestNoInternalTypeShowsInTheAPI(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		if seen[of] {
			return
		}
		seen[of] = true
		if strings.Contains(of.PkgPath(), "/internal/") {
			t.Errorf("%s is reachable", of)
		}
		for method := range of.Methods() {
			visit(method.Type)
		}
		switch of.Kind() {
		case reflect.Map:
			visit(of.Key())
			visit(of.Elem())
		case reflect.Pointer, reflect.Slice, reflect.Chan:
			visit(of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				if field.IsExported() {
					visit(field.Type)
				}
			}
		case reflect.Func:
			for in := range of.Ins() {
				visit(in)
			}
			for out := range of.Outs() {
				visit(out)
			}
		}
	}
	visit(reflect.TypeOf(pipeline.Open))
	visit(reflect.TypeOf(pipeline.NewDryRun))
}
