//go:build !linux

package sandbox

func isOurs(string) bool { return false }
