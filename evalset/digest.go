package evalset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// Context identifies what the model is given besides the query. It is nil for a case that is only a query.
func (c Case) Context() []string {
	if len(c.History) == 0 && c.FolderDigest() == "" {
		return nil
	}
	history, _ := json.Marshal(c.History) // it was read from JSON or the like
	return []string{digestOfData(history), c.FolderDigest()}
}

// FolderDigest identifies the case's working directory. It is empty for a case that needs none of its own.
func (c Case) FolderDigest() string {
	if len(c.Files) == 0 && !c.Git {
		return ""
	}
	listing := fmt.Appendln(nil, c.Git)
	for _, file := range c.Files {
		digest := file.digest
		if digest == "" {
			digest = digestOfData(file.Data)
		}
		listing = fmt.Appendf(listing, "%q %s\n", file.Path, digest)
	}
	return digestOfData(listing)
}

func digestOfData(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:10])
}
