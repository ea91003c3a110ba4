package java

import (
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"

	"repoatlas/plugins/ast/internal/language"
)

// A project is one module of a Maven or Gradle build.
type project struct {
	// needs are the keys of the projects that it depends on, its parent among them.
	needs []string
	// reach holds each project that it depends on, directly or not, and itself.
	reach func() map[*project]bool
}

type projects struct {
	byDir map[string]*project
	byKey map[string][]*project
}

// key makes core-api, core_api and Gradle's accessor coreApi one name.
func key(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
}

var gradleDependency = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`project\s*\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']|\bprojects\.([\w.]+)`)
})

func readProjects(w *language.Workspace) *projects {
	all := &projects{byDir: map[string]*project{}, byKey: map[string][]*project{}}
	for file := range w.Named("pom.xml") {
		if text, held := w.Manifest(file); held {
			if err := all.readMaven(language.Dir(file), text); err != nil {
				w.Problem(file, err.Error())
			}
		}
	}
	for _, name := range []string{"build.gradle", "build.gradle.kts"} {
		for file := range w.Named(name) {
			text, _ := w.Manifest(file)
			all.readGradle(language.Dir(file), text)
		}
	}
	return all
}

func (all *projects) add(dir, name string) *project {
	p := all.byDir[dir]
	if p == nil {
		p = &project{}
		p.reach = sync.OnceValue(func() map[*project]bool { return all.reachedFrom(p) })
		all.byDir[dir] = p
	}
	all.byKey[key(name)] = append(all.byKey[key(name)], p)
	return p
}

func (all *projects) readMaven(dir string, text []byte) error {
	var pom struct {
		Name     string   `xml:"artifactId"`
		Parent   []string `xml:"parent>artifactId"`
		Needs    []string `xml:"dependencies>dependency>artifactId"`
		Profiled []string `xml:"profiles>profile>dependencies>dependency>artifactId"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	err := decoder.Decode(&pom)
	p := all.add(dir, strings.TrimSpace(pom.Name))
	for _, names := range [][]string{pom.Parent, pom.Needs, pom.Profiled} {
		for _, name := range names {
			p.needs = append(p.needs, key(strings.TrimSpace(name)))
		}
	}
	return err
}

// readGradle goes by the last name of a project's path, which is its folder's unless a script says otherwise.
func (all *projects) readGradle(dir string, text []byte) {
	p := all.add(dir, path.Base(dir))
	for _, found := range gradleDependency().FindAllSubmatch(text, -1) {
		name := string(found[1][bytes.LastIndexByte(found[1], ':')+1:]) + string(found[2][bytes.LastIndexByte(found[2], '.')+1:])
		p.needs = append(p.needs, key(name))
	}
}

func (all *projects) reachedFrom(start *project) map[*project]bool {
	reached, asked := map[*project]bool{start: true}, map[string]bool{}
	for queue := []*project{start}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].needs {
			if asked[name] {
				continue
			}
			asked[name] = true
			for _, needed := range all.byKey[name] {
				if !reached[needed] {
					reached[needed], queue = true, append(queue, needed)
				}
			}
		}
	}
	return reached
}

// holding returns nil for a file that no build file stands above.
func (all *projects) holding(file string) *project {
	for dir := range language.Upwards(language.Dir(file)) {
		if p := all.byDir[dir]; p != nil {
			return p
		}
	}
	return nil
}
