// Package routing turns labelled cases and the trials run on them into what is still to run, and into rates,
// intervals, leaks and comparisons. It is pure: it has no process, file or clock, and knows no CLI.
//
// Three things each have one identity:
//
//   - A Case is what the model is given. Its ID is a digest of that, and labels are no part of it.
//   - Conditions are all else that shapes the request or the watch. A Variant is one set of them in a Batch.
//   - A Trial is the record of one run of a case under conditions.
package routing

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Digest is a short fingerprint of some texts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
