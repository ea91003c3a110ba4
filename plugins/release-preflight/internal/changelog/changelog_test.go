package changelog

import "testing"

func TestEverySpellingOfAHeadingGivesTheVersion(t *testing.T) {
	for _, heading := range []string{
		"## [1.2.0] - 2026-03-01", "## v1.2.0", "## V1.2.0", "# 1.2.0 (2026-03-01)", "1.2.0 / 2026-03-01\n=====",
		"Version 1.2.0\n-------------\n\nReleased 2026-03-01", "== 1.2.0", "**1.2.0**", "1.2.0:", "### Demo 1.2.0 is out",
		"## [1.2.0] - 01.03.2026", "## 01.03.2026 - 1.2.0", "## 2026.03.01 1.2.0", "## 2026-03-01, Version 1.2.0",
		"## March 1st, 2026: v1.2.0", "## 1.2.0 (1 Mar 2026)", "## 1.2.0 – 3/1/26", "## 1.2.0 - 01.03.26", "## 1.2.0-2026-03-01",
		"## <small>[1.2.0](https://example.invalid/v1.1.0...v1.2.0) (2026-03-01)</small>", "## 🎉 demo@1.2.0", "## What's new in 1.2.0",
		"`1.2.0 <https://example.invalid/1.1.0>`_\n~~~~~~~",
		"## Unreleased\n### Python 3.12 support\n### Upgrading away from 0.9.0\n```\n# 9.0.0\n```\n<!--\n## 8.0.0\n-->\n## 1.2.0",
	} {
		entry, ok := Parse("Changelog\n\n" + heading + "\n\n- Something, since 1.1.0.\n").Newest(false)
		if !ok || entry.Version != "1.2.0" || entry.Pending || !entry.Written {
			t.Errorf("%q gave %+v", heading, entry)
		}
	}
}

func TestAnEntryCanBeMarkedAsPending(t *testing.T) {
	for _, heading := range []string{"## 1.2.0 (UNRELEASED)", "## 1.2.0 - TBD", "## 1.2.0 - 2026-xx-xx", "## 1.2.0 - YYYY-MM-DD", "Version 1.2.0\n-----\n\nUnreleased"} {
		if entry, ok := Parse(heading + "\n\n- Something.\n").Find("1.2.0"); !ok || !entry.Pending {
			t.Errorf("%q gave %+v", heading, entry)
		}
	}
	if entry, _ := Parse("## 1.2.0\n- Fix unreleased lock\n").Find("1.2.0"); entry.Pending {
		t.Error("an item was taken for a mark")
	}
}

func TestTheNewestEntryMayComeLastOrBeACalendarVersion(t *testing.T) {
	for text, want := range map[string]string{
		"## 1.0.0\n## 1.9.0\n## 1.10.0\n":   "1.10.0",
		"## 2026.3.1\n## 2025.12.1\n":       "2026.3.1",
		"## 2.0.0rc1\n## 1.0.0\n## 0.9.0\n": "2.0.0rc1",
	} {
		if entry, _ := Parse(text).Newest(false); entry.Version != want {
			t.Errorf("%q gave %q", text, entry.Version)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("## [1.2.0] - 01.03.2026\n```\n<!--\nv\n===\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries := Parse(text)
		if newest, ok := entries.Newest(false); ok {
			if _, found := entries.Find(newest.Version); !found {
				t.Errorf("%q cannot be found again", newest.Version)
			}
		}
	})
}
