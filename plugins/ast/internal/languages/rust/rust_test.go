package rust_test

import (
	"strings"
	"testing"

	"repoatlas/plugins/ast/internal/languages/rust"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

const manifest = "[package]\nname = 'app'\nedition = '2021'\n"

func TestModulesAreFoundAsTheCompilerFindsThem(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{
		"Cargo.toml": manifest,
		"src/lib.rs": `mod a; pub mod b; mod r#type; mod gone; mod twice;
#[path = "elsewhere/x.rs"] mod x;
#[cfg_attr(unix, path = "unix.rs")] #[cfg_attr(windows, path = "windows.rs")] mod sys;
mod inline { mod deep; #[path = "y.rs"] mod y; }
cfg_if::cfg_if! {
    if #[cfg(a)] { mod one; } else if #[cfg(b)] { const S: &str = "}"; mod two; } else { mod three; }
}
any_macro! { #[path = "p.rs"] pub mod four; mod five; }`,
		"src/a.rs": "mod child; #[path = \"beside.rs\"] mod s;", "src/a/child.rs": "", "src/beside.rs": "",
		"src/b/mod.rs": "mod child;", "src/b/child.rs": "", "src/type.rs": "", "src/twice.rs": "", "src/twice/mod.rs": "",
		"src/elsewhere/x.rs": "mod z;", "src/elsewhere/z.rs": "", "src/unix.rs": "", "src/windows.rs": "",
		"src/inline/deep.rs": "", "src/inline/y.rs": "", "src/one.rs": "", "src/two.rs": "", "src/three.rs": "", "src/p.rs": "", "src/five.rs": "",
	})
	lt.Expect(t, s.Imports("src/lib.rs"), "a -> src/a.rs", "b -> src/b/mod.rs", "type -> src/type.rs", "gone -> unresolved", "twice -> unresolved",
		"x -> src/elsewhere/x.rs", "sys -> src/unix.rs", "sys -> src/windows.rs", "deep -> src/inline/deep.rs", "y -> src/inline/y.rs",
		"one -> src/one.rs", "two -> src/two.rs", "three -> src/three.rs", "four -> src/p.rs", "five -> src/five.rs")
	lt.Expect(t, s.Imports("src/a.rs"), "child -> src/a/child.rs", "s -> src/beside.rs")
	lt.Expect(t, s.Imports("src/b/mod.rs"), "child -> src/b/child.rs")
	lt.Expect(t, s.Imports("src/elsewhere/x.rs"), "z -> src/elsewhere/z.rs")
	if line := s.Parsed["src/lib.rs"].FirstErrorLine; line != 0 {
		t.Errorf("a syntax error at line %d", line)
	}
}

func TestPathsLeadToTheLastModuleThatTheyName(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{
		"Cargo.toml":   manifest + "[dependencies]\nserde-json = '1'\n",
		"src/lib.rs":   "mod a; mod b; mod c; mod run; #[macro_use] mod m; pub use a::inner as alias; pub use run::run; pub struct Top;",
		"src/a/mod.rs": "pub mod inner;", "src/a/inner.rs": "", "src/c.rs": "macro_rules! assert { () => {} }", "src/run.rs": "pub fn run() {}", "src/m.rs": "macro_rules! shout { () => {} }",
		"src/b.rs": `use crate::{a::{self, inner::Item as I}, alias::Other, run, Top};
use super::a::*;
use {std::fmt, serde_json::Value, undeclared::X};
use self::Kind::*;
fn f() { crate::c::g(); inner::h(); shout!(); assert!(); }
mod tests { use super::*; use super::f; use super::super::c; }`,
	})
	lt.Expect(t, s.Imports("src/b.rs"), "crate::a -> src/a/mod.rs", "crate::a::inner::Item -> src/a/inner.rs", "crate::alias::Other -> src/a/inner.rs",
		"crate::run -> src/lib.rs", "crate::Top -> src/lib.rs", "super::a::* -> src/a/mod.rs", "std::fmt -> standard std",
		"serde_json::Value -> external serde-json", "undeclared::X -> unresolved", "crate::c -> src/c.rs", "inner -> src/a/inner.rs",
		"shout -> src/m.rs", "super::super::c -> src/c.rs")
}

func TestCratesOfAWorkspace(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{
		"Cargo.toml": "[workspace]\n[workspace.dependencies]\nshared-one = { path = 'one' }\n[patch.crates-io]\npatched = { path = 'patched' }\n",
		"app/Cargo.toml": manifest + `[[bin]]
name = "x"
path = "tool/x.rs"
[dependencies]
shared-one.workspace = true
renamed = { package = "two", path = "../two" }
patched = "1"
published = "1"
[target.'cfg(unix)'.dev-dependencies]
old = { path = "../old" }`,
		"app/src/lib.rs":  "use {shared_one::A, renamed::B, patched::C, published::D, legacy::E};",
		"app/src/main.rs": "use app::F; mod cli;", "app/src/cli.rs": "use crate::G;",
		"app/tool/x.rs": "mod part;", "app/tool/part.rs": "",
		"app/tests/t.rs": "mod common; use app::F;", "app/tests/common/mod.rs": "",
		"app/examples/e/main.rs": "mod a;", "app/examples/e/a.rs": "use crate::H;",
		"one/Cargo.toml": "package.name = 'shared-one'", "one/src/lib.rs": "",
		"two/Cargo.toml": "package.name = 'two'\nlib.path = 'two.rs'", "two/two.rs": "",
		"patched/Cargo.toml": "package.name = 'patched'", "patched/src/lib.rs": "",
		"published/Cargo.toml": "package.name = 'published'", "published/src/lib.rs": "",
		"old/Cargo.toml": "package.name = 'old'\nlib.name = 'legacy'", "old/src/lib.rs": "mod a; mod b;", "old/src/a.rs": "use b::X;", "old/src/b.rs": "",
		"broken/Cargo.toml": "[package",
	})
	lt.Expect(t, s.Imports("app/src/lib.rs"), "shared_one::A -> one/src/lib.rs", "renamed::B -> two/two.rs", "patched::C -> patched/src/lib.rs",
		"published::D -> external published", "legacy::E -> old/src/lib.rs")
	lt.Expect(t, s.Imports("app/src/main.rs"), "app::F -> app/src/lib.rs", "cli -> app/src/cli.rs")
	lt.Expect(t, s.Imports("app/src/cli.rs"), "crate::G -> app/src/main.rs")
	lt.Expect(t, s.Imports("app/tool/x.rs"), "part -> app/tool/part.rs")
	lt.Expect(t, s.Imports("app/tests/t.rs"), "common -> app/tests/common/mod.rs", "app::F -> app/src/lib.rs")
	lt.Expect(t, s.Imports("app/examples/e/a.rs"), "crate::H -> app/examples/e/main.rs")
	lt.Expect(t, s.Imports("old/src/a.rs"), "b::X -> old/src/b.rs")
	if len(s.Problems) != 1 || !strings.HasPrefix(s.Problems[0], "broken/Cargo.toml") {
		t.Errorf("got %q", s.Problems)
	}
}

func TestModulesThatCfgChoosesBetweenAreNotGuessedBetween(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{
		"lib.rs": "#[path = \"u.rs\"] mod imp; #[path = \"w.rs\"] mod imp; use imp::X;", "u.rs": "mod k;", "k.rs": "use crate::imp::X;", "w.rs": "",
	})
	lt.Expect(t, s.Imports("lib.rs"), "imp -> u.rs", "imp -> w.rs", "imp::X -> unresolved")
	lt.Expect(t, s.Imports("k.rs"), "crate::imp::X -> u.rs")
}

func TestDeclarations(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{"main.rs": `pub struct S<T>(T);
pub(crate) enum E { A }
pub trait T { fn f(&self); }
impl<X> T for S<X> { fn f(&self) { fn inner() {} } }
impl S<u8> { const N: u8 = 1; pub fn new() {} }
type Id = u8; static G: u8 = 0;
#[macro_export] macro_rules! m { () => {} }
fn main() {}
#[cfg(test)] mod checks { #[tokio::test] async fn works() {} }`, "plain.rs": "#[cfg(test)] mod tests;"})
	lt.Expect(t, s.Declarations("main.rs"), "export struct S", "export enum E", "export constant E.A", "export trait T", "export method T.f",
		"export method S.f", "local function inner", "constant S.N", "export method S.new", "type Id", "variable G", "export macro m",
		"function main", "module checks", "function checks.works")
	if file := s.Parsed["main.rs"]; file.MainLine != 8 || !file.InlineTests || s.Parsed["plain.rs"].InlineTests {
		t.Errorf("main is at line %d, and inline tests are %t", file.MainLine, file.InlineTests)
	}
}

func TestCallsAreBound(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{
		"Cargo.toml": manifest,
		"src/lib.rs": "mod db; mod more; mod user; pub use db::open as connect; pub mod util { pub fn open() {} }",
		"src/db.rs": `pub struct Db { pub rows: Vec<Row>, pub len: Row } pub struct Row;
pub trait Close { fn close(&self) {} }
impl Db { pub fn new() -> Self { Self::init() } fn init() -> Db {} pub fn len(&self) {} }
impl Row { pub fn scan(&self) {} } impl Close for Db {}
pub fn open() -> Result<Box<Db>, ()> {}`,
		"src/more.rs": "use crate::db::Db; impl Db { pub fn extra(&self) {} }",
		"src/user.rs": `use crate::db::*;
fn f<C: Close>(c: C, maybe: Option<&Row>, other: impl Sized) {
    let db = crate::connect()?;
    db.close();
    for row in &db.rows { row.scan() }
    db.len.scan();
    Db::new().extra();
    crate::util::open();
    c.close();
    if let Some(row) = maybe { row.scan() }
    assert_eq!(open().unwrap().len(), Db::new());
    let open = || 1; open();
    (other as _).scan();
}
mod tests { use super::*; fn t() { f() } }`,
	})
	lt.Expect(t, s.Calls("src/db.rs"), "3 src/db.rs#Db.init")
	lt.Expect(t, s.Calls("src/user.rs"), "3 src/db.rs#open", "4 src/db.rs#Close.close", "5 src/db.rs#Row.scan", "6 src/db.rs#Row.scan",
		"7 src/db.rs#Db.new", "7 src/more.rs#Db.extra", "8 src/lib.rs#util.open", "9 src/db.rs#Close.close", "10 src/db.rs#Row.scan",
		"11 src/db.rs#open", "11 src/db.rs#Db.len", "11 src/db.rs#Db.new", "13 ?scan", "15 src/user.rs#f")
}

func TestBrokenFileKeepsTheRest(t *testing.T) {
	s := lt.Analyze(t, rust.Language, lt.Files{"lib.rs": "mod a;\nfn broken( {{{\n    if {\npub fn sound() {}\nmod b;\n", "a.rs": "", "b.rs": ""})
	lt.Expect(t, s.Imports("lib.rs"), "a -> a.rs", "b -> b.rs")
	lt.Expect(t, s.Declarations("lib.rs"), "module a", "function broken", "export function sound", "module b")
}

func FuzzSourceAndManifest(f *testing.F) {
	for _, seed := range []string{
		"#[path = \"lib.rs\"] mod a; use a::a::a::*;", "use a::*; use b::*; mod a { pub use super::*; } use b as a; use a as b; use a::x::y;",
		"cfg_x! { '\\", "cfg_x! { r#\"", "cfg_if! {\n//", "m!(a::, .b(), mod, #[)", "use super::super::*; use ::*; use {self};", "impl<T> T { fn } let Some() = ;",
	} {
		f.Add(seed, manifest)
	}
	f.Add("use x::y;", "package.workspace = '/../..'\n[dependencies]\nx = { workspace = true, path = 1 }\ny = "+strings.Repeat("[", 5000))
	f.Fuzz(func(t *testing.T, source, cargo string) {
		lt.Analyze(t, rust.Language, lt.Files{"Cargo.toml": cargo, "src/lib.rs": source, "src/a.rs": source}).ExpectSound()
	})
}
