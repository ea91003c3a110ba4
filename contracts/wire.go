package contracts

import (
	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
)

// EncodeCapabilities puts a declaration in its wire form.
func EncodeCapabilities(declared []capability.Capability) []*pluginv1.Capability {
	encoded := make([]*pluginv1.Capability, len(declared))
	for i, c := range declared {
		encoded[i] = &pluginv1.Capability{
			Grant:  string(c.Grant),
			Reads:  convert[string](c.Reads),
			Writes: convert[string](c.Writes),
			Runs:   convert[string](c.Runs),
		}
	}
	return encoded
}

// DecodeCapabilities reads a declaration. Unknown words are kept, so that the ceiling refuses them.
func DecodeCapabilities(encoded []*pluginv1.Capability) []capability.Capability {
	declared := make([]capability.Capability, len(encoded))
	for i, c := range encoded {
		declared[i] = capability.Capability{
			Grant:  capability.Grant(c.GetGrant()),
			Reads:  convert[capability.Resource](c.GetReads()),
			Writes: convert[capability.Resource](c.GetWrites()),
			Runs:   convert[capability.Program](c.GetRuns()),
		}
	}
	return declared
}

func convert[To, From ~string](words []From) []To {
	var converted []To
	for _, word := range words {
		converted = append(converted, To(word))
	}
	return converted
}
