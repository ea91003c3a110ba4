package query

import (
	"fmt"
	"strings"
	"testing"
)

func TestMapShowsTheCoreWithinItsBudget(t *testing.T) {
	files := tree{
		"src/store/store.ts": "export class Store {\n  save(key: string) {}\n}\nfunction unused() {}\n",
		"src/lone/lone.ts":   "import './part'\nexport function lonely() {}\n",
		"src/lone/part.ts":   "export const part = 1\n",
		"test/helper.ts":     "export function helper() {}\n",
		"docs/site.ts":       "export function site() {}\n",
	}
	for i := range 40 {
		files[fmt.Sprintf("src/f%d/f.ts", i)] = fmt.Sprintf("import { Store } from '../store/store'\nexport function 功能%d() { new Store().save('') }\n", i)
		files[fmt.Sprintf("test/f%d.test.ts", i)] = "import { helper } from './helper'\nhelper()\n"
	}
	s := analysed(t, files)
	for _, tokens := range []int{1, 7, 30, 100, 2000} {
		result := must(Map(s, MapRequest{Tokens: tokens}))
		if result.EstimatedTokens > tokens || len(result.Map) > 3*result.EstimatedTokens || result.Truncated != (tokens < 2000) {
			t.Errorf("%d tokens: %+v", tokens, result)
		}
		if tokens >= 30 && !strings.HasPrefix(result.Map, "src/store/store.ts\n class Store\n Store.save(key: string)\n") ||
			strings.Contains(result.Map, "test/") || strings.Contains(result.Map, "docs/") {
			t.Errorf("%d tokens:\n%s", tokens, result.Map)
		}
	}
	for _, focus := range []string{"lonely", "src/lone/lone.ts"} {
		result := must(Map(s, MapRequest{Tokens: 30, Focus: []string{focus, "absent"}}))
		if !strings.HasPrefix(result.Map, "src/lone/lone.ts\n function lonely()\nsrc/lone/part.ts\n") || len(result.UnknownFocus) != 1 {
			t.Errorf("around %s: %+v", focus, result)
		}
	}
}

func TestMapOfWhatIsNotParsed(t *testing.T) {
	if got := must(Map(analysed(t, tree{"a.rb": "1", "big.rb": "1 + 1 + 1", "README.md": "words"}), MapRequest{})); got.Map != "big.rb\na.rb\n" || len(got.Limitations) != 1 {
		t.Errorf("%+v", got)
	}
	if got := must(Map(analysed(t, nil), MapRequest{})).Text(); got != "The analysis listed no file.\n" {
		t.Error(got)
	}
}
