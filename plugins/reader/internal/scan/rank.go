package scan

import (
	"path"
	"strings"

	"repoatlas/shared/pathpolicy"
)

// A rank orders files, so that a budget runs out on those that matter least.
type rank int

const (
	leading    rank = iota // manifests and likely entry points, reported while the walk goes on
	mainSource             // other source
	mainOther              // documents and configuration
	side                   // tests, examples and the like
	opaque                 // never opened
	ranks
)

var (
	sourceExtensions = set(`.ts .tsx .mts .cts .js .jsx .mjs .cjs .go .py .pyi .rs .java .kt .scala .rb .php .cs .c .h
		.cc .cpp .hpp .swift .vue .svelte`)
	entryStems  = set(`main index app cli server lib __main__ manage Main Application`)
	sideFolders = set(`test tests __tests__ testdata fixtures __fixtures__ __mocks__ __snapshots__ e2e example examples
		samples playground docs benchmarks benches third_party`)
	binaryExtensions = set(`.png .jpg .jpeg .gif .webp .avif .ico .icns .bmp .tif .tiff .psd .heic .pdf .woff .woff2 .ttf
		.otf .eot .mp3 .mp4 .m4a .mov .avi .mkv .webm .wav .ogg .flac .zip .gz .tgz .bz2 .xz .zst .br .7z .rar .tar .jar
		.war .whl .class .pyc .o .a .so .dylib .dll .exe .wasm .node .rlib .sqlite .sqlite3 .parquet .onnx .pt .npy .npz
		.safetensors .docx .xlsx .pptx .lockb`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func rankOf(in *folder, name string) rank {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case hasBinaryExtension(name):
		return opaque
	case guidesResolution(name) && in.isSide:
		return mainOther
	case in.isSide || isTestStem(stem):
		return side
	case guidesResolution(name), in.path == "" && strings.EqualFold(stem, "readme"):
		return leading
	case !sourceExtensions[extension]:
		return mainOther
	case entryStems[stem] && (in.belowManifest <= 1 || stem == "main"):
		return leading
	default:
		return mainSource
	}
}

// guidesResolution is true of the files that say where a package's imports lead.
func guidesResolution(name string) bool {
	isCompilerConfig := (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig")) && strings.HasSuffix(name, ".json")
	return isCompilerConfig || pathpolicy.IsManifest(name)
}

func isTestStem(stem string) bool {
	return strings.HasSuffix(stem, "_test") || strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec") ||
		strings.HasPrefix(stem, "test_")
}

func hasBinaryExtension(name string) bool { return binaryExtensions[strings.ToLower(path.Ext(name))] }
