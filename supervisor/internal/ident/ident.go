// Package ident makes identifiers that cannot be guessed from another session.
package ident

import (
	"crypto/rand"
	"encoding/hex"
)

// New returns an identifier such as "audit-3f9c…".
func New(kind string) string {
	var random [12]byte
	_, _ = rand.Read(random[:]) // never fails
	return kind + "-" + hex.EncodeToString(random[:])
}
