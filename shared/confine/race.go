//go:build race

package confine

// raceEnv ends a race build of a plugin at its first race, since no test reads a plugin's output.
var raceEnv = []string{"GORACE=halt_on_error=1"}
