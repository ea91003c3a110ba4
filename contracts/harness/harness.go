// Package harness defines what the DeepSeek Harness bundle and `repoatlas serve --host harness`
// say to each other beyond MCP, on the same stream. Everything is JSON; bytes are base64.
package harness

// CallKey is the _meta key of a tools/call request under which a Call travels.
const CallKey = "repoatlas/call"

// QuestionKey is the _meta key of a result that is only a Question. The bundle asks the person,
// and repeats the call with an Answer and with the Goal and the policy read afresh.
const QuestionKey = "repoatlas/question"

// ConfigVariable may hold the configuration as JSON, for a host that keeps it in its own files.
const ConfigVariable = "REPOATLAS_HARNESS_CONFIG"

// A Provider says what the host's fs service is. It is fixed for a supervisor's life.
type Provider string

// The providers.
const (
	NoProvider    Provider = "none"
	LocalProvider Provider = "local" // provably this machine's disk
	OtherProvider Provider = "other"
)

// A Call holds the host's facts at the moment of one tool call. The supervisor judges them.
type Call struct {
	Goal    *Goal    `json:"goal,omitempty"`
	CanAsk  bool     `json:"canAsk"`
	Sandbox *Sandbox `json:"sandbox,omitempty"`
	Answer  *Answer  `json:"answer,omitempty"`
}

// A Goal is the agent's own. It counts when its phase is "active" and its activation "armed".
type Goal struct {
	ID         string `json:"id"`
	Phase      string `json:"phase"`
	Activation string `json:"activation"`
}

// Sandbox is what the host's policy resolves to: for the session as it is, and for each mode when
// that is asked for.
type Sandbox struct {
	Session        Policy `json:"session"`
	ReadOnly       Policy `json:"readOnly"`
	WorkspaceWrite Policy `json:"workspaceWrite"`
}

// A Policy is one resolution.
type Policy struct {
	Mode          string `json:"mode"`
	WorkspaceRoot string `json:"workspaceRoot"`
}

// A Question asks for one approval.
type Question struct {
	Text  string `json:"text"`
	Token string `json:"token"`
}

// An Answer carries the host's outcome. Only "allowed-once" is a yes.
type Answer struct {
	Token   string `json:"token"`
	Outcome string `json:"outcome"`
}

// StateMethod is asked by the bundle before it stops an idle supervisor. The result is a State.
const StateMethod = "repoatlas/state"

// State says whether stopping the supervisor would lose anything that cannot be rebuilt.
type State struct {
	OpenProposals bool `json:"openProposals"`
}
