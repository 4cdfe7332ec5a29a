// Prints the calls and interface implementations of a Go module as go/types sees them, for compiler.py.
//
//	cd MODULE && go run PATH/go_calls.go > calls.tsv
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var (
	files   = token.NewFileSet()
	imports = importer.ForCompiler(files, "source", nil)
	root, _ = os.Getwd()
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func place(pos token.Pos) string {
	at := files.PositionFor(pos, false)
	return fmt.Sprintf("%s\t%d", strings.TrimPrefix(at.Filename, root+"/"), at.Line)
}

func calledName(callee ast.Expr) *ast.Ident {
	switch e := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return calledName(e.X)
	case *ast.IndexListExpr:
		return calledName(e.X)
	}
	return nil
}

func printCalls(path, folder string, names []string) {
	var trees []*ast.File
	for _, name := range names {
		trees = append(trees, must(parser.ParseFile(files, filepath.Join(folder, name), nil, 0)))
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	failed := map[string]bool{}
	note := func(err error) { failed[files.PositionFor(err.(types.Error).Pos, false).Filename] = true }
	(&types.Config{Importer: imports, Error: note}).Check(path, files, trees, info)
	for _, tree := range trees {
		if failed[files.PositionFor(tree.Pos(), false).Filename] {
			continue
		}
		fmt.Printf("file\t%s\n", place(tree.Pos()))
		ast.Inspect(tree, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				if function, ok := info.Uses[calledName(call.Fun)].(*types.Func); ok {
					fmt.Printf("calls\t%s\t%s\t%s\n", place(call.Lparen), place(function.Pos()), function.Name())
				}
			}
			return true
		})
	}
}

func printOverrides(named []types.Type) {
	for _, asking := range named {
		wanted, ok := asking.Underlying().(*types.Interface)
		for _, concrete := range named {
			pointer := types.NewPointer(concrete)
			if !ok || types.IsInterface(concrete) || !types.Implements(pointer, wanted) {
				continue
			}
			for asked := range wanted.Methods() {
				method, _, _ := types.LookupFieldOrMethod(pointer, true, asked.Pkg(), asked.Name())
				if !types.IsInterface(method.(*types.Func).Signature().Recv().Type()) {
					fmt.Printf("overrides\t%s\t%s\t%s\n", place(method.Pos()), place(asked.Pos()), asked.Name())
				}
			}
		}
	}
}

func main() {
	var named []types.Type
	listed := must(exec.Command("go", "list", "-e", "-f", "{{.ImportPath}} {{.Dir}}", "./...").Output())
	for line := range strings.Lines(string(listed)) {
		path, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		found, _ := build.ImportDir(folder, 0)
		printCalls(path, folder, append(found.GoFiles, found.TestGoFiles...))
		printCalls(path+"_test", folder, found.XTestGoFiles)
		if checked, err := imports.Import(path); err == nil {
			for _, name := range checked.Scope().Names() {
				if declared, ok := checked.Scope().Lookup(name).(*types.TypeName); ok {
					named = append(named, declared.Type())
				}
			}
		}
	}
	printOverrides(named)
}
