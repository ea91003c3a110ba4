package survey

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/plugins/ast/internal/survey/document"
)

func (s *survey) maven(u *unit) {
	s.admit(u, "maven")
	project := s.parse(u.manifest, document.XML).Get("project")
	u.named(project.Get("artifactId").Text(), in(u.manifest, project.Get("artifactId")))
	u.described(project.Get("description").Text(), in(u.manifest, project.Get("description")))
	s.gathers("maven", u.Folder, texts(project.Get("modules")))

	for _, dependency := range append(project.Get("dependencies").Children(), project.Get("parent")) {
		if group := dependency.Get("groupId"); group != nil {
			u.dependsOnGroup(group.Text(), dependency.Get("scope").Text() == "test", in(u.manifest, group))
		}
	}
	for _, property := range []string{"java.version", "maven.compiler.release", "maven.compiler.source"} {
		if version := project.Get("properties", property); version.Text() != "" && !strings.HasPrefix(version.Text(), "$") {
			u.requires("Java "+version.Text(), in(u.manifest, version))
			break
		}
	}
	for _, key := range []string{"mainClass", "start-class", "Main-Class", "exec.mainClass"} {
		for _, declared := range project.Find(key) {
			class := declared.Text()
			if property, ok := strings.CutPrefix(class, "${"); ok {
				class = project.Get("properties", strings.TrimSuffix(property, "}")).Text()
			}
			s.mainClass(u, class, in(u.manifest, declared))
		}
	}
	s.springApplication(u)
	if !u.Member {
		tool := s.wrapped(u, "mvnw", "mvn")
		u.uses("Maven", buildTool, u.Place)
		u.usually(toBuild, tool+" package", u.Place)
		u.usually(toTest, tool+" test", u.Place)
	}
}

var (
	gradleName        = regexp.MustCompile(`rootProject\.name\s*=\s*['"]([^'"\n]+)['"]`)
	gradleDescription = regexp.MustCompile(`(?m)^description\s*=?\s*['"]([^'"\n]+)['"]`)
	gradleInclude     = regexp.MustCompile(`\binclude\s*\(?((?:\s*['"][^'"\n]+['"]\s*,?)+)`)
	gradleQuoted      = regexp.MustCompile(`['"]:?([^'"\n]+)['"]`)
	gradleDependency  = regexp.MustCompile(`\b(\w*(?:[iI]mplementation|[aA]pi|[cC]ompile)|id)\b[\s(]*(?:platform\s*\(\s*|group\s*[:=]\s*)?['"]([\w.-]+)`)
	gradleMainClass   = regexp.MustCompile(`(?:mainClass(?:Name)?(?:\.set)?|Main-Class['"]\]?)\s*(?:[=:(]|to)?\s*['"]([\w.]+)['"]`)
	gradleJava        = regexp.MustCompile(`(?:JavaLanguageVersion\.of\(|sourceCompatibility\s*=\s*(?:JavaVersion\.VERSION_|['"])?)(\d[\d._]*)`)
	springBoot        = regexp.MustCompile(`(?m)^(@SpringBootApplication)`)
)

// gradle takes literals only, since the scripts are never run.
func (s *survey) gradle(u *unit) {
	settings, script := s.first(u.Folder, "settings.gradle.kts", "settings.gradle"), s.first(u.Folder, "build.gradle.kts", "build.gradle")
	if u.manifest = cmp.Or(script, settings); !s.admit(u, "gradle") {
		return
	}
	if slices.Contains([]string{"buildSrc", "build-logic"}, path.Base(u.Folder)) {
		s.setAside(u)
	}
	s.gradleSettings(u, settings)
	for _, description := range s.grep(script, gradleDescription) {
		u.described(description.groups[0], description.place)
	}
	for _, dependency := range s.grep(script, gradleDependency) {
		u.dependsOnGroup(dependency.groups[1], strings.HasPrefix(dependency.groups[0], "test"), dependency.place)
	}
	if versions := s.grep(script, gradleJava); versions != nil {
		u.requires("Java "+strings.ReplaceAll(versions[0].groups[0], "_", "."), versions[0].place)
	}
	for _, declared := range s.grep(script, gradleMainClass) {
		s.mainClass(u, declared.groups[0], declared.place)
	}
	s.springApplication(u)
	if outer := s.nearest(path.Dir(u.Folder), "settings.gradle.kts", "settings.gradle"); settings != "" || outer == "" {
		tool := s.wrapped(u, "gradlew", "gradle")
		u.uses("Gradle", buildTool, u.Place)
		u.usually(toBuild, tool+" build", u.Place)
		u.usually(toTest, tool+" test", u.Place)
	}
}

func (s *survey) gradleSettings(u *unit, settings string) {
	for _, name := range s.grep(settings, gradleName) {
		u.named(name.groups[0], name.place)
	}
	var members []string
	for _, include := range s.grep(settings, gradleInclude) {
		for _, project := range gradleQuoted.FindAllStringSubmatch(include.groups[0], maxMatches) {
			members = append(members, strings.ReplaceAll(project[1], ":", "/"))
		}
	}
	s.gathers("gradle", u.Folder, members)
}

func (s *survey) wrapped(u *unit, wrapper, tool string) string {
	if s.has(u.file(wrapper)) {
		return "./" + wrapper
	}
	return tool
}

// dependsOnGroup knows a group by its first three words, or its first two, or its first.
func (u *unit) dependsOnGroup(group string, development bool, place *surveyv1.Place) {
	words := strings.SplitN(group, ".", 4)
	for n := min(len(words), 3); n > 0; n-- {
		if u.depends(strings.Join(words[:n], "."), development, place) {
			return
		}
	}
}

func (s *survey) mainClass(u *unit, class string, place *surveyv1.Place) {
	stem := strings.ReplaceAll(class, ".", "/")
	file := s.first(u.Folder, "src/main/java/"+stem+".java", "src/main/kotlin/"+strings.TrimSuffix(stem, "Kt")+".kt", "src/"+stem+".java")
	u.enter(program, path.Base(stem), file, place, false)
}

// springApplication finds the main class that Spring Boot's plugin would, which no manifest names.
func (s *survey) springApplication(u *unit) {
	if u.using("Spring Boot") == nil {
		return
	}
	for _, file := range below(s.paths, u.file("src/main")) {
		if class := strings.TrimSuffix(path.Base(file), path.Ext(file)); strings.HasSuffix(class, "Application") || strings.HasSuffix(class, "App") {
			for _, annotated := range s.grep(file, springBoot) {
				u.enter(application, "Spring Boot application", file, annotated.place, false)
			}
		}
	}
}
