// Prints the calls and overrides of Java sources as javac sees them, for compiler.py.
//
//     cd TREE && java PATH/java_calls.java CLASSPATH FOLDER... > calls.tsv

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.ElementFilter;
import javax.tools.*;

class JavaCalls extends TreePathScanner<Void, Void> {
  private final JavacTask task;
  private final Trees trees;

  JavaCalls(JavacTask task) {
    this.task = task;
    this.trees = Trees.instance(task);
  }

  public static void main(String[] arguments) throws Exception {
    List<Path> paths = new ArrayList<>();
    for (String folder : Arrays.asList(arguments).subList(1, arguments.length)) {
      Files.walk(Path.of(folder)).filter(path -> path.toString().matches(".*/\\w+\\.java")).forEach(paths::add);
    }
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
    var problems = new DiagnosticCollector<JavaFileObject>();
    var options = List.of("-proc:none", "-cp", arguments[0], "-Xmaxerrs", "100000", "--should-stop=ifError=FLOW");
    JavacTask task = (JavacTask) compiler.getTask(null, null, problems, options, null, sources);
    var units = task.parse();
    task.analyze();
    Set<JavaFileObject> failed = new HashSet<>();
    for (var problem : problems.getDiagnostics()) {
      if (problem.getKind() == Diagnostic.Kind.ERROR) failed.add(problem.getSource());
    }
    for (CompilationUnitTree unit : units) {
      if (failed.contains(unit.getSourceFile())) continue;
      System.out.println("file\t" + unit.getSourceFile().getName() + "\t1");
      new JavaCalls(task).scan(unit, null);
    }
  }

  private String place(TreePath path) {
    CompilationUnitTree unit = path.getCompilationUnit();
    long start = trees.getSourcePositions().getStartPosition(unit, path.getLeaf());
    return unit.getSourceFile().getName() + "\t" + unit.getLineMap().getLineNumber(start);
  }

  private void print(String rel, Element target) {
    TreePath declaration = target == null ? null : trees.getPath(target);
    if (declaration == null) return;
    boolean isConstructor = target.getKind() == ElementKind.CONSTRUCTOR;
    Name name = (isConstructor ? target.getEnclosingElement() : target).getSimpleName();
    System.out.println(String.join("\t", rel, place(getCurrentPath()), place(declaration), name));
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
    print("calls", trees.getElement(getCurrentPath()));
    return super.visitMethodInvocation(tree, unused);
  }

  @Override
  public Void visitNewClass(NewClassTree tree, Void unused) {
    print("calls", trees.getElement(getCurrentPath()));
    print("calls", trees.getElement(new TreePath(getCurrentPath(), tree.getIdentifier())));
    return super.visitNewClass(tree, unused);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void unused) {
    if (trees.getElement(getCurrentPath()) instanceof ExecutableElement method) {
      TypeElement owner = (TypeElement) method.getEnclosingElement();
      if (!owner.getQualifiedName().isEmpty()) printOverridden(method, owner, owner.asType());
    }
    return super.visitMethod(tree, unused);
  }

  /** The nearest overridden method on each line of inheritance. */
  private void printOverridden(ExecutableElement method, TypeElement owner, TypeMirror type) {
    for (TypeMirror base : task.getTypes().directSupertypes(type)) {
      var members = ElementFilter.methodsIn(task.getTypes().asElement(base).getEnclosedElements());
      var overridden = members.stream().filter(m -> task.getElements().overrides(method, m, owner)).findFirst();
      overridden.ifPresentOrElse(m -> print("overrides", m), () -> printOverridden(method, owner, base));
    }
  }
}
