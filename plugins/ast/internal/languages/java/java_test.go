package java_test

import (
	"testing"

	"repoatlas/plugins/ast/internal/languages/java"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

func TestImportForms(t *testing.T) {
	s := lt.Analyze(t, java.Language, lt.Files{
		"src/app/Main.java": `package app;
import lib.One; import lib.Outer.Inner; import lib.Gone;
import static lib.Tools.trim; import static lib.Limits.*;
import shapes.*; import unused.*; import lib.Nest.*;
import java.util.*; import org.junit.jupiter.api.Test;
class Main<T> implements Builder {
  class Builder {} class Shadowed {}
  Circle a; Square b; Sibling c; Second d; T e; Shadowed f; Egg g; List<String> h; far.away.Full i;
  // Unnamed
  void f() { Statics.run("Unnamed"); switch (a) { case Unnamed: } }
}`,
		"src/app/Sibling.java": "package app; class Sibling {} class Second {}", "src/app/Statics.java": "package app; class Statics {}",
		"src/app/T.java": "package app; class T {}", "src/app/Shadowed.java": "package app; class Shadowed {}",
		"src/app/Unnamed.java": "package app; class Unnamed {}", "src/app/Builder.java": "package app; interface Builder {}",
		"src/app/One.java": "package app; class One {}", "src/lib/One.java": "package lib; public class One {}",
		"src/lib/Outer.java": "package lib; public class Outer { class Inner {} }", "src/lib/Nest.java": "package lib; public class Nest { class Egg {} }",
		"src/lib/Tools.java": "package lib; class Tools {}", "src/lib/Limits.java": "package lib; class Limits {}",
		"src/shapes/Circle.java": "package shapes; class Circle {}", "src/shapes/Square.java": "package shapes; class Square {}",
		"src/shapes/Sibling.java": "package shapes; class Sibling {}", "src/unused/U.java": "package unused; class U {}",
		"misplaced/Full.java": "package far.away; class Full {}",
	})
	lt.Expect(t, s.Imports("src/app/Main.java"), "lib.One -> src/lib/One.java", "lib.Outer.Inner -> src/lib/Outer.java", "lib.Gone -> unresolved",
		"lib.Tools.trim -> src/lib/Tools.java", "lib.Limits.* -> src/lib/Limits.java", "shapes.* -> src/shapes/Circle.java", "unused.* -> src/unused",
		"lib.Nest.* -> src/lib/Nest.java", "java.util.* -> standard java.util", "org.junit.jupiter.api.Test -> external org.junit.jupiter",
		"far.away.Full -> misplaced/Full.java", "Builder -> src/app/Builder.java", "Circle -> src/shapes/Circle.java", "Square -> src/shapes/Square.java",
		"Sibling -> src/app/Sibling.java", "Second -> src/app/Sibling.java", "Egg -> src/lib/Nest.java", "Statics -> src/app/Statics.java")
}

func TestBuildFilesChooseBetweenTypesOfOneName(t *testing.T) {
	const user, twin = "package p; import q.Twin; class User { Near a; }", "package q; public class Twin {}"
	s := lt.Analyze(t, java.Language, lt.Files{
		"a/pom.xml":                   "<project><artifactId>first-lib</artifactId></project>",
		"a/src/main/java/q/Twin.java": twin, "a/src/main/java/p/Near.java": "package p; class Near {}",
		"second-lib/build.gradle": "", "second-lib/src/main/java/q/Twin.java": twin,
		"second-lib/src/test/java/p/User.java": user,
		"mid/pom.xml":                          "<project><artifactId>mid</artifactId><dependencies><dependency><artifactId>first-lib</artifactId></dependency></dependencies></project>",
		"maven/pom.xml":                        `<?xml version="1.0" encoding="ISO-8859-1"?><project><parent><artifactId>mid</artifactId></parent></project>`,
		"maven/src/main/java/p/User.java":      user,
		"groovy/build.gradle":                  "implementation project(':libs:second-lib')", "groovy/src/main/java/p/User.java": user,
		"kotlin/build.gradle.kts": "api(projects.secondLib)", "kotlin/src/main/java/p/User.java": user,
		"alone/pom.xml": "<project/>", "alone/src/main/java/p/User.java": user, "alone/src/test/java/p/Near.java": "package p; class Near {}",
	})
	lt.Expect(t, s.Imports("maven/src/main/java/p/User.java"), "q.Twin -> a/src/main/java/q/Twin.java", "Near -> a/src/main/java/p/Near.java")
	for _, dir := range []string{"groovy/src/main", "kotlin/src/main", "second-lib/src/test"} {
		lt.Expect(t, s.Imports(dir+"/java/p/User.java"), "q.Twin -> second-lib/src/main/java/q/Twin.java")
	}
	lt.Expect(t, s.Imports("alone/src/main/java/p/User.java"), "q.Twin -> unresolved")
	lt.Expect(t, s.Problems)
}

func TestDeclarations(t *testing.T) {
	s := lt.Analyze(t, java.Language, lt.Files{"A.java": `package a.b;
public class A {
  static final int MAX = 1; protected int x, y;
  A() { class Local {} }
  public static void main(String... args) {}
  interface I { void f(); }
  enum E { ONE }
  public record R(int size) {}
}`})
	lt.Expect(t, s.Declarations("A.java"), "export class A", "constant A.MAX", "export variable A.x", "export variable A.y", "method A.A",
		"local class A.Local", "export method A.main", "interface A.I", "export method I.f", "enum A.E", "export constant E.ONE",
		"export class A.R", "export variable R.size")
	if file := s.Parsed["A.java"]; file.MainLine != 5 || file.PackageName != "a.b" {
		t.Errorf("main is at line %d of package %q", file.MainLine, file.PackageName)
	}
}

func TestCallsAreBound(t *testing.T) {
	s := lt.Analyze(t, java.Language, lt.Files{
		"p/Base.java": "package p; class Base { Row row; Db row() {} void put(int a) {} class Part { void fit() {} } }",
		"p/Db.java":   "package p; class Db extends Base { static Db open() {} void put(int a, int b) {} void log(Object... all) {} }",
		"p/Row.java":  "package p; record Row(Db db) { void scan() {} }",
		"q/Util.java": "package q; class Util { static void trim() {} static void pad() {} }",
		"p/User.java": `package p; import static q.Util.trim; import static q.Util.*;
class User extends Base { void f(java.util.List<Row> all, Row[] rows, Part part) {
  var db = Db.open();
  db.put(1); db.put(1, 2); db.log(1, 2, 3);
  for (var r : rows) r.scan();
  row.scan(); row().log();
  trim(); pad();
  new Row(db).db().log();
  part.fit();
  if (db instanceof Row r) r.scan();
  new Db() { void g() { log(); f(null, null, null); } };
  all.forEach(x -> x.scan());
}}`,
	})
	lt.Expect(t, s.Calls("p/User.java"), "3 p/Db.java#Db.open", "4 p/Base.java#Base.put", "4 p/Db.java#Db.put", "4 p/Db.java#Db.log",
		"5 p/Row.java#Row.scan", "6 p/Row.java#Row.scan", "6 p/Base.java#Base.row", "6 p/Db.java#Db.log", "7 q/Util.java#Util.trim",
		"7 q/Util.java#Util.pad", "8 p/Row.java#Row", "8 p/Row.java#Row.db", "8 p/Db.java#Db.log", "9 p/Base.java#Part.fit", "10 p/Row.java#Row.scan",
		"11 p/Db.java#Db", "11 p/Db.java#Db.log", "11 p/User.java#User.f", "12 ?scan")
}

func TestALibrarySupertypeHidesNoInheritedMember(t *testing.T) {
	s := lt.Analyze(t, java.Language, lt.Files{
		"p/Node.java": "package p; class Node implements Cloneable {}",
		"p/Text.java": "package p; interface Text { void show(); }",
		"p/Leaf.java": "package p; abstract class Leaf extends Node implements Text {}",
		"p/User.java": "package p; class User { void f(Leaf leaf) { leaf.show(); } }",
	})
	lt.Expect(t, s.Calls("p/User.java"), "1 p/Text.java#Text.show")
}

func TestBrokenFileKeepsTheRest(t *testing.T) {
	s := lt.Analyze(t, java.Language, lt.Files{"p/A.java": "package p;\nimport q.B;\npublic class A { void f( {{{\n", "q/B.java": "package q; import p.A;"})
	lt.Expect(t, s.Imports("p/A.java"), "q.B -> q/B.java")
	lt.Expect(t, s.Imports("q/B.java"), "p.A -> p/A.java")
}

func FuzzSourceAndManifest(f *testing.F) {
	for _, seed := range []string{
		"package ; import static a; import .*; class A extends A { A a = a.a.A.a(); }", "void main() { this.f(); super.g(); }",
		"package p; import p.*; import p.A.*; class A extends B.C { record R() {} }", "module a { uses p.A; }",
	} {
		f.Add(seed, "<project><parent><artifactId></artifactId></parent> project(':')")
	}
	f.Fuzz(func(t *testing.T, source, build string) {
		lt.Analyze(t, java.Language, lt.Files{"pom.xml": build, "p/build.gradle": build, "p/A.java": source, "B.java": source}).ExpectSound()
	})
}
