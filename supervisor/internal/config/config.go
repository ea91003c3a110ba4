// Package config reads the operator's configuration. Nothing is ever picked up from a workspace.
package config

// Config is a whole, validated configuration with its defaults filled in.
type Config struct {
	Budget string `yaml:"budget"`
	Limits `yaml:",inline"`

	// WorkspaceRoot only restricts: a session whose folder is not at or below it is refused.
	WorkspaceRoot         string   `yaml:"workspaceRoot"`
	ExcludeDirs           []string `yaml:"excludeDirs"`
	SensitiveFilePatterns []string `yaml:"sensitiveFilePatterns"`
	RespectGitIgnore      bool     `yaml:"respectGitIgnore"`
	CacheValidation       string   `yaml:"cacheValidation"`
	ReaderMode            string   `yaml:"readerMode"`

	Symbols           Symbols           `yaml:"symbols"`
	Research          Research          `yaml:"research"`
	ControlledActions ControlledActions `yaml:"controlledActions"`
}

// Limits bound one analysis.
type Limits struct {
	MaxCandidateFiles          int64 `yaml:"maxCandidateFiles"`
	MaxFileBytes               int64 `yaml:"maxFileBytes"`
	MaxTotalBytes              int64 `yaml:"maxTotalBytes"`
	MaxActions                 int64 `yaml:"maxActions"`
	MaxAstFiles                int64 `yaml:"maxAstFiles"`
	MaxAstTokensPerFile        int64 `yaml:"maxAstTokensPerFile"`
	MaxAstObservationsPerFile  int64 `yaml:"maxAstObservationsPerFile"`
	MaxAstObservationTextBytes int64 `yaml:"maxAstObservationTextBytes"`
}

// Symbols configures repo_atlas_symbols.
type Symbols struct {
	Enabled    bool  `yaml:"enabled"`
	TimeoutMs  int64 `yaml:"timeoutMs"`
	MaxResults int64 `yaml:"maxResults"`
}

// Research configures repo_atlas_research.
type Research struct {
	Enabled bool `yaml:"enabled"`
	// RecordWith is the id of the read-only recipe that runs Node.js.
	RecordWith string `yaml:"recordWith"`
}

// The words that budget, cacheValidation and readerMode take.
const (
	BudgetStandard = "standard"
	BudgetStrict   = "strict"

	ValidateMetadata = "metadata"
	ValidateContent  = "content"

	ReaderAuto    = "auto"
	ReaderLocal   = "local"
	ReaderHarness = "harness"
)

var profiles = map[string]Limits{
	BudgetStandard: {
		MaxCandidateFiles: 200_000, MaxFileBytes: 1 << 20, MaxTotalBytes: 512 << 20, MaxActions: 60,
		MaxAstFiles: 200_000, MaxAstTokensPerFile: 1_000_000, MaxAstObservationsPerFile: 20_000, MaxAstObservationTextBytes: 240,
	},
	BudgetStrict: {
		MaxCandidateFiles: 5_000, MaxFileBytes: 1 << 20, MaxTotalBytes: 20 << 20, MaxActions: 60,
		MaxAstFiles: 64, MaxAstTokensPerFile: 12_000, MaxAstObservationsPerFile: 100, MaxAstObservationTextBytes: 240,
	},
}

// Default is the configuration that an empty file gives.
func Default() Config {
	return Config{
		Budget:           BudgetStandard,
		Limits:           profiles[BudgetStandard],
		RespectGitIgnore: true,
		CacheValidation:  ValidateMetadata,
		ReaderMode:       ReaderAuto,
		Symbols:          Symbols{TimeoutMs: 5000, MaxResults: 50},
	}
}
