package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/gen/surveyv1"
)

type files = map[string]string

// surveyOf hands over what the survey asks for, as the supervisor does. Paths under tests/ and
// examples/ are set aside.
func surveyOf(t *testing.T, repository files) *surveyv1.SurveyResponse {
	t.Helper()
	request := &surveyv1.SurveyRequest{}
	for _, file := range slices.Sorted(maps.Keys(repository)) {
		if strings.HasPrefix(file, "tests/") || strings.HasPrefix(file, "examples/") || strings.HasPrefix(file, "scripts/") {
			request.AsidePaths = append(request.AsidePaths, file)
		} else {
			request.Paths = append(request.Paths, file)
		}
	}
	for range 5 {
		answer, err := service{}.Survey(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if len(answer.WantedPaths) == 0 {
			return answer
		}
		for _, file := range answer.WantedPaths {
			request.Documents = append(request.Documents, &surveyv1.Document{Path: file, Text: []byte(repository[file])})
		}
	}
	t.Fatal("the survey keeps asking for more")
	return nil
}

func where(place *surveyv1.Place) string {
	return fmt.Sprintf("%s:%d", place.GetPath(), place.GetLine())
}

// digest lists an answer's facts by kind, in words that a test can spell.
func digest(answer *surveyv1.SurveyResponse) map[string][]string {
	facts := map[string][]string{"name": {answer.Name.GetText()}, "summary": {answer.Summary.GetText() + " @" + where(answer.Summary.GetPlace())}}
	add := func(kind string, words ...string) { facts[kind] = append(facts[kind], strings.Join(words, " ")) }
	for _, p := range answer.Packages {
		marks := map[bool]string{true: " member"}[p.Member] + map[bool]string{true: " aside"}[p.Aside]
		add("packages", p.Folder, p.Name+marks)
	}
	for _, used := range answer.Stack {
		add("stack", used.Name)
	}
	for _, entry := range answer.Entries {
		add("entries", strings.ToLower(strings.TrimPrefix(entry.Kind.String(), "ENTRY_KIND_")), entry.Path, "@"+where(entry.Place))
	}
	for _, command := range answer.Commands {
		add("commands", append([]string{command.Folder + ":"}, command.Argv...)...)
	}
	for kind, statements := range map[string][]*surveyv1.Statement{"runtime": answer.RuntimeConfig, "test": answer.TestConfig, "problems": answer.Problems} {
		for _, said := range statements {
			add(kind, strings.TrimSpace(said.Text+" @"+where(said.Place)))
		}
	}
	return facts
}

type scenario struct {
	name       string
	repository files
	// want gives all the facts of each kind that it names, with "; " between them.
	want map[string]string
}

func TestSurvey(t *testing.T) {
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			facts := digest(surveyOf(t, c.repository))
			for kind, want := range c.want {
				if got := strings.Join(facts[kind], "; "); got != want {
					t.Errorf("%s:\n got %s\nwant %s", kind, got, want)
				}
			}
		})
	}
}

func TestReadmeSummaries(t *testing.T) {
	for readme, want := range map[string]string{
		"# Tool\n[![ci](a.svg)](b)\n\nA **fast** [parser](x) for `logs` and more.\n":                         "A fast parser for logs and more. @README.md:4",
		"Tool\n====\nIt turns logs into tables.\n":                                                           "It turns logs into tables. @README.md:3",
		"[a]: https://a.test/x y z\n\nEnglish | [中文](z.md) | Deutsch | Polski\n\n> Tool does one thing well": "Tool does one thing well @README.md:5",
		"# Tool\n\nPlease star us on the forge.\n\nTool is a parser for logs.\n":                             "Tool is a parser for logs. @README.md:5",
		"```\nnot this line of code\n```\n<p align=center>\n<b>Logs &amp; traces in one place</b>\n</p>":     "Logs & traces in one place @README.md:4",
		"# 工具\n\n这是一个把日志变成表格的小工具。\n":                                                                         "这是一个把日志变成表格的小工具。 @README.md:3",
		"# Tool\n\n## Install\n\nRun the installer from the top folder.\n":                                   " @:0",
		"# Tool\n\n## News\n\nVersion two is out now.\n\nTool is a parser for logs.\n":                       "Tool is a parser for logs. @README.md:7",
		"# Notes\n": " @:0",
	} {
		if got := digest(surveyOf(t, files{"README.md": readme}))["summary"][0]; got != want {
			t.Errorf("%q:\n got %s\nwant %s", readme, got, want)
		}
	}
}

// FuzzSurvey swaps one file of a scenario for arbitrary text.
func FuzzSurvey(f *testing.F) {
	for i, c := range scenarios {
		for j, file := range slices.Sorted(maps.Keys(c.repository)) {
			if c.repository[file] != "" {
				f.Add(uint8(i), uint8(j), c.repository[file])
			}
		}
	}
	f.Fuzz(func(t *testing.T, which, file uint8, text string) {
		repository := maps.Clone(scenarios[int(which)%len(scenarios)].repository)
		repository[slices.Sorted(maps.Keys(repository))[int(file)%len(repository)]] = text
		answer := surveyOf(t, repository)
		if _, err := proto.Marshal(answer); err != nil {
			t.Fatal(err)
		}
		places := []*surveyv1.Place{answer.Name.GetPlace(), answer.Summary.GetPlace()}
		for _, entry := range answer.Entries {
			places = append(places, entry.Place, at(entry.Path, 0))
		}
		for _, used := range answer.Stack {
			places = append(places, used.Place)
		}
		for _, place := range places {
			if _, listed := repository[place.GetPath()]; place != nil && !listed {
				t.Errorf("%s is not in the repository", where(place))
			}
		}
	})
}
