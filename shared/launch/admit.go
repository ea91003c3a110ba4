package launch

import (
	"fmt"
	"strings"

	"repoatlas/contracts"
	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/shared/refusal"
)

// admit checks a plugin's account of itself, and records it if the plugin may be used.
func (p *Process) admit(grant capability.Grant, description *pluginv1.DescribeResponse) error {
	refuse := func(code, cause, remedy string) error {
		return refusal.Unavailable(code, fmt.Sprintf("the %s plugin %s", p.plugin, bounded(cause)), remedy)
	}
	if description.GetName() != string(p.plugin) {
		return refuse("plugin-broken", fmt.Sprintf("calls itself %q", description.GetName()), reinstall)
	}

	declared := contracts.DecodeCapabilities(description.GetCapabilities())
	for _, asked := range declared {
		ceiling, known := capability.Find(capability.Ceilings(p.plugin), asked.Grant)
		surplus := asked.Beyond(ceiling)
		if !known {
			surplus = append(surplus, fmt.Sprintf("the grant %q", asked.Grant))
		}
		if len(surplus) > 0 {
			return refuse("plugin-exceeds-ceiling", "declares more than it may have: "+strings.Join(surplus, ", "), reinstall)
		}
	}
	current, ok := capability.Find(declared, grant)
	if !ok {
		return refuse("plugin-broken", fmt.Sprintf("does not declare the %s grant", grant), reinstall)
	}

	enforcement := description.GetEnforcement()
	if enforcement.GetLevel() != capability.Full {
		return refuse("plugin-not-confined",
			fmt.Sprintf("reports %q enforcement: it could %s", enforcement.GetLevel(), strings.Join(enforcement.GetGaps(), ", ")),
			"use a Linux kernel with Landlock and seccomp enabled, and see `repoatlas doctor`")
	}
	p.Version, p.Declared, p.LandlockABI = bounded(description.GetVersion()), current, int(enforcement.GetLandlockAbi())
	return nil
}
