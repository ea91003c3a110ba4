package research

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repoatlas/shared/domain"
	"repoatlas/shared/pathpolicy"
)

// maxDomainBytes keeps a scope, which repeats the domains, small enough to be passed around.
const maxDomainBytes = 1536

// A Contract says which function is compared, between which versions, on which inputs.
type Contract struct {
	Path         string `json:"path"`
	Function     string `json:"function"`
	BaseRevision string `json:"baseRevision"`
	Candidate
	// Domains are in the order of the arguments.
	Domains []string `json:"domains"`
	Outputs []string `json:"outputs"`
	Cases   int      `json:"cases"`
}

// A Candidate is a proposal's patched tree. The zero value is the workspace.
type Candidate struct {
	ProposalID string `json:"proposalId,omitempty"`
	Tree       string `json:"tree,omitempty"`
}

func (c Candidate) String() string {
	if c.Tree == workspace {
		return "the workspace"
	}
	return "the patch of " + c.ProposalID
}

func (c Contract) target() string { return c.Path + "#" + c.Function }

func (c Contract) outputPositions() (positions []uint32) {
	for i, text := range c.Domains {
		if name, _, _ := strings.Cut(text, "="); slices.Contains(c.Outputs, name) {
			positions = append(positions, uint32(i))
		}
	}
	return positions
}

func (c *call) declareContract(request Request) (Reply, error) {
	contract, _, err := c.draft(request)
	if err != nil {
		return Reply{}, err
	}
	ref, err := c.save(contractKind, contract)
	return Reply{ID: ref.ID, SHA256: ref.SHA256, Contract: &contract, Next: &Request{Action: "context", ContractRef: &ref}}, err
}

// draft checks a contract against both versions of the function, which it also returns.
func (c *call) draft(request Request) (contract Contract, sides Context, err error) {
	given, err := domain.Parse(request.Domains)
	if err != nil {
		return contract, sides, err
	}
	contract.Function = request.Function
	if contract.Path, err = pathpolicy.Clean(request.Path); err != nil {
		return contract, sides, err
	}
	if len(contract.Path) > maxPathBytes || len(contract.Function) > maxNameBytes {
		return contract, sides, badInput("invalid-arguments", "name a file and a function in it", "the path or the function's name is too long")
	}
	if err = c.chooseVersions(&contract, request); err != nil {
		return contract, sides, err
	}
	if sides, err = c.deriveBoth(contract); err != nil {
		return contract, sides, err
	}
	ordered, err := arrange(given, sides)
	if err != nil {
		return contract, sides, err
	}
	contract.Domains, contract.Cases = ordered.Strings(), ordered.Size()
	if len(encode(contract.Domains)) > maxDomainBytes {
		return contract, sides, badInput("domain-too-long", "use ranges, or prove it in several parts", "the domains take more than %d bytes to write", maxDomainBytes)
	}
	contract.Outputs, err = outputsOf(ordered, request.Outputs)
	return contract, sides, err
}

func (c *call) chooseVersions(contract *Contract, request Request) error {
	if request.ProposalID == "" {
		commit, files, err := c.Files.At(c.ctx, cmp.Or(request.Base, "HEAD"), []string{contract.Path})
		if err == nil && commit == "" {
			err = badInput("invalid-arguments", "name a branch, a tag or a commit", "the base is not a commit")
		}
		contract.BaseRevision, c.pinned[[2]string{commit, contract.Path}] = commit, files[contract.Path]
		return err
	}
	if request.Base != "" {
		return badInput("invalid-arguments", "leave base out", "a proposal is compared with its own base")
	}
	proposal, err := c.Candidate(request.ProposalID)
	contract.BaseRevision, contract.Candidate = proposal.BaseRevision, Candidate{ProposalID: proposal.ProposalID, Tree: proposal.Tree}
	return err
}

// arrange puts domains in the order of the arguments. A domain names its parameter as either version
// does, or by its position.
func arrange(given domain.Domain, sides Context) (domain.Domain, error) {
	signature := sides.Base.Parameters
	if signature == nil { // it cannot be seen, so the order given is all there is
		return given, nil
	}
	ordered := make(domain.Domain, len(signature))
	for _, parameter := range given {
		at := positionOf(parameter.Name, sides)
		if at < 0 {
			return nil, badInput("parameter-unknown", "give a domain for each of: "+describeSignature(signature),
				"the function has no parameter %s", parameter.Name)
		}
		ordered = append(ordered, make(domain.Domain, max(0, at+1-len(ordered)))...)
		if ordered[at].Name != "" {
			return nil, badInput("domain-malformed", "keep one of them", "%s and %s are the same parameter", ordered[at].Name, parameter.Name)
		}
		ordered[at] = parameter
	}
	passed := 0
	for i := range ordered {
		name := strconv.Itoa(i + 1)
		if i < len(signature) && !signature[i].isRest() {
			name = cmp.Or(signature[i].Name, name)
		}
		switch {
		case ordered[i].Name != "":
			passed = i + 1
		case i < len(signature) && !signature[i].Optional:
			return nil, badInput("domain-missing", fmt.Sprintf("add one, such as %[1]s=0..9, or %[1]s=undefined to leave the argument out", name),
				"the parameter %s has no domain", name)
		default:
			ordered[i] = domain.Parameter{Name: name, Set: "undefined"}
		}
	}
	return domain.Parse(ordered[:passed].Strings())
}

func (p Parameter) isRest() bool { return strings.HasPrefix(p.Name, "...") }

func positionOf(name string, sides Context) int {
	const mostArguments = 16
	signature := sides.Base.Parameters
	if number, err := strconv.Atoi(name); err == nil {
		if number < 1 || number > mostArguments || number > len(signature) && !slices.ContainsFunc(signature, Parameter.isRest) {
			return -1
		}
		return number - 1
	}
	named := func(parameter Parameter) bool { return parameter.Name == name }
	if at := slices.IndexFunc(signature, named); at >= 0 {
		return at
	}
	return slices.IndexFunc(sides.Candidate.Parameters, named)
}

func describeSignature(signature []Parameter) string {
	var names []string
	for i, parameter := range signature {
		switch {
		case parameter.isRest():
			names = append(names, fmt.Sprintf("%d, %d and so on (%s)", i+1, i+2, parameter.Name))
		case parameter.Name == "":
			names = append(names, fmt.Sprintf("%d (destructured)", i+1))
		default:
			names = append(names, parameter.Name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "(it has none)")
}

// outputsOf watches all memory unless told otherwise: a rewrite that sorts its argument in place is a change.
func outputsOf(ordered domain.Domain, named *[]string) ([]string, error) {
	memory := []string{}
	for _, parameter := range ordered {
		if slices.ContainsFunc(parameter.Values, func(value *domain.Value) bool { return value.Kind == domain.Array || value.Kind == domain.Object }) {
			memory = append(memory, parameter.Name)
		}
	}
	if named == nil {
		return memory, nil
	}
	for _, name := range *named {
		if !slices.Contains(memory, name) {
			return nil, badInput("output-invalid", "name a parameter whose domain holds arrays or objects", "%.80q cannot be output memory", name)
		}
	}
	return slices.DeleteFunc(memory, func(name string) bool { return !slices.Contains(*named, name) }), nil
}
