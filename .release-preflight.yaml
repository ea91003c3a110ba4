branch: main
license: MIT
tagPrefix: v
sourceFirst: true

documents:
  changelog: supervisor/docs/changelog.md
  notice: supervisor/docs/notice.md
  support: .github/SUPPORT.md
  releaseProcess: supervisor/docs/release.md
  releaseChecklist: supervisor/docs/release-checklist.md

versionFiles:
  - contracts/version/version.go
  - supervisor/harness/package.json

requiredText:
  README.md: [dsh-repo-atlas, make run, make test]
  supervisor/docs/notice.md: [dsh-repo-atlas]

checklist:
  harnessSmoke: Harness smoke test
  readmeRecheck: followed the README
  copyrightHolder: copyright holder
