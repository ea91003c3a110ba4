package checks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/changelog"
	"repoatlas/plugins/release-preflight/internal/license"
)

var (
	proseExtensions = []string{"", ".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".asciidoc", ".org", ".rdoc"}
	documentFolders = []string{".", "docs", "doc", ".github", "docs/source", "doc/source"}
	changelogNames  = []string{"changelog", "changes", "history", "news", "releases", "release-notes", "release_notes", "releasenotes"}
	licenseNames    = []string{"license", "licence", "copying", "unlicense"}
)

type document struct{ path, text string }

// read refuses an empty document too. Its error names the file.
func (r *run) read(name string) (document, error) {
	found, text, err := r.files.ReadAny(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return document{}, fmt.Errorf("%s does not exist, or Git ignores it", found)
	case err != nil:
		return document{}, fmt.Errorf("%s cannot be read: %w", found, err)
	case strings.TrimSpace(text) == "":
		return document{}, fmt.Errorf("%s is empty", found)
	}
	return document{found, text}, nil
}

// documentsIn reads the files of one folder whose lower-case names are wanted.
func (r *run) documentsIn(dir string, wanted func(name string) bool) []document {
	const most = 32
	var found []document
	entries, _ := r.files.List(dir)
	for _, entry := range entries {
		if len(found) < most && !entry.IsDir && wanted(strings.ToLower(entry.Name)) {
			if d, err := r.read(path.Join(dir, entry.Name)); err == nil {
				found = append(found, d)
			}
		}
	}
	return found
}

func proseNamed(stems ...string) func(string) bool {
	return func(name string) bool {
		extension := path.Ext(name)
		return slices.Contains(proseExtensions, extension) && slices.Contains(stems, strings.TrimSuffix(name, extension))
	}
}

// foldersFor lists where a package's documents may be: with it, and then further up.
func foldersFor(dir string) []string {
	var folders []string
	for _, above := range upFrom(dir) {
		for _, folder := range documentFolders {
			folders = append(folders, path.Join(above, folder))
		}
	}
	return folders
}

func (r *run) hasOwnChangelog(dir string) bool {
	return len(r.documentsIn(dir, proseNamed(changelogNames...))) > 0
}

// findChangelog prefers a file that has versions to one that only points elsewhere.
func (r *run) findChangelog(dir string) (string, changelog.Changelog) {
	if named := r.policy.Documents.Changelog; named != "" {
		d, _ := r.read(named)
		return d.path, changelog.Parse(d.text)
	}
	fallback := ""
	for _, folder := range foldersFor(dir) {
		for _, d := range r.documentsIn(folder, proseNamed(changelogNames...)) {
			entries := changelog.Parse(d.text)
			if _, ok := entries.Newest(false); ok {
				return d.path, entries
			}
			if path.Dir(d.path) == dir || strings.Contains(strings.ToLower(d.path), "change") {
				fallback = cmp.Or(fallback, d.path)
			}
		}
	}
	return fallback, nil
}

func (r *run) checkDocuments() {
	named := r.policy.Documents
	r.checkReadme()
	r.checkLicense()
	r.checkChangelog()
	r.checkNamed("notice", "notice-document-missing", named.Notice)
	r.checkNamed("support-policy", "support-policy-missing", named.Support)
	r.checkNamed("release-process", "release-process-missing", named.ReleaseProcess)
	r.checkRequiredText()
}

// checkNamed checks a document if the policy names it, and returns it if it is there.
func (r *run) checkNamed(id, blocker, name string) (document, bool) {
	if name == "" {
		return document{}, false
	}
	d, err := r.read(name)
	if err != nil {
		r.block(id, blocker, err.Error(), "write and commit it, or correct its path under documents in the policy")
		return d, false
	}
	r.pass(id, d.path)
	return d, true
}

func (r *run) checkReadme() {
	const id, blocker = "readme", "readme-missing"
	if named := r.policy.Documents.Readme; named != "" {
		r.checkNamed(id, blocker, named)
		return
	}
	for _, folder := range foldersFor(r.release.dir) {
		if found := r.documentsIn(folder, proseNamed("readme")); len(found) > 0 {
			r.pass(id, found[0].path)
			return
		}
	}
	r.block(id, blocker, "there is no README with any text", "write README.md, or name the file as documents.readme in the policy")
}

// isLicenseName takes LICENSE-MIT and MIT-LICENSE.txt, but not license.go or a list of other people's licences.
func isLicenseName(name string) bool {
	extension := path.Ext(name)
	isProse := slices.Contains(proseExtensions, extension) || slices.Contains([]string{".mit", ".apache", ".apache2", ".bsd", ".lesser", ".lib", ".0"}, extension)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return isProse && !strings.Contains(name, "party") && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(licenseNames, word) })
}

func (r *run) findLicenses() []document {
	if d, err := r.read(r.release.manifest.LicenseFile); err == nil {
		return []document{d}
	}
	for _, dir := range upFrom(r.release.dir) {
		found := r.documentsIn(dir, isLicenseName)
		if folder, ok := r.files.Find(path.Join(dir, "LICENSES")); ok {
			found = append(found, r.documentsIn(folder, func(string) bool { return true })...)
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (r *run) checkLicense() {
	const id, blocker = "license-document", "license-document-missing"
	if named := r.policy.Documents.License; named != "" {
		if d, ok := r.checkNamed(id, blocker, named); ok {
			r.compareLicense(d)
		}
		return
	}
	var paths, texts []string
	for _, d := range r.findLicenses() {
		paths, texts = append(paths, d.path), append(texts, d.text)
	}
	if len(paths) == 0 {
		r.block(id, blocker, "there is no LICENSE or COPYING with any text", "put the licence's text in LICENSE, or name the file as documents.license in the policy")
		return
	}
	r.pass(id, some(paths, ", "))
	r.compareLicense(document{paths[0], strings.Join(texts, "\n")})
}

func (r *run) compareLicense(d document) {
	const id, remedy = "license", "make the declared licence and the licence's text name the same one"
	detail := "no licence is declared to compare it with"
	for _, declared := range [][2]string{{r.release.manifest.Path, r.release.manifest.License}, {"the policy", r.policy.License}} {
		source, expression := declared[0], declared[1]
		if expression == "" {
			continue
		}
		detail = source + " declares " + expression
		switch license.Compare(expression, d.text) {
		case license.Differs:
			r.block(id, "license-mismatch", fmt.Sprintf("%s, but %s reads as %s", detail, d.path, cmp.Or(license.Name(d.text), "another licence")), remedy).Path = d.path
			return
		case license.Agrees:
			detail += ", and the text agrees"
		default:
			detail += ", which was not compared with the text"
		}
	}
	r.pass(id, detail)
}

func (r *run) checkChangelog() {
	const id, blocker = "changelog", "changelog-missing"
	switch named := r.policy.Documents.Changelog; {
	case named != "":
		r.checkNamed(id, blocker, named)
	case r.release.changelogPath != "":
		r.pass(id, r.release.changelogPath)
	default:
		r.block(id, blocker, "there is no CHANGELOG, CHANGES, HISTORY, NEWS or RELEASES with any text",
			"write CHANGELOG.md with a heading for each version, or name the file as documents.changelog in the policy")
	}
	if r.release.changelogPath != "" && r.release.version != "" {
		r.checkReleaseNotes()
	}
}

func (r *run) checkReleaseNotes() {
	const id, blocker = "release-notes", "release-notes-pending"
	file, number := r.release.changelogPath, r.release.version
	entry, ok := r.release.changelog.Find(number)
	var c *check
	switch {
	case !ok:
		c = r.block(id, blocker, fmt.Sprintf("%s has no heading for %s", file, number),
			fmt.Sprintf("add one, with the changes below it; or, if %s is only a development version, set the version to release first", number))
	case entry.Pending:
		c = r.block(id, blocker, fmt.Sprintf("%s marks %s as not yet released", file, number), "put the release date in place of that mark")
	case !entry.Written:
		c = r.block(id, blocker, fmt.Sprintf("%s says nothing under %s", file, number), "describe the changes below the heading")
	default:
		c = r.pass(id, fmt.Sprintf("%s describes %s", file, number))
	}
	c.Path, c.Line = file, uint32(entry.Line)
}

// folded lets a phrase match in any letter case, and wherever its lines are broken.
func folded(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

func (r *run) checkRequiredText() {
	const id = "required-text"
	var faults []string
	for _, required := range r.policy.RequiredText {
		d, err := r.read(required.Path)
		if err != nil {
			faults = append(faults, err.Error())
			continue
		}
		text := folded(d.text)
		for _, phrase := range required.Phrases {
			if !strings.Contains(text, folded(phrase)) {
				faults = append(faults, d.path+` lacks "`+phrase+`"`)
			}
		}
	}
	if len(faults) > 0 {
		r.block(id, "required-text-missing", some(faults, "; "), "add the phrases, or change requiredText in the policy")
	} else if len(r.policy.RequiredText) > 0 {
		r.pass(id, "every required phrase is there")
	}
}
