package api

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// cacheLife is how long a prompt stays cached after it was last written or read.
const cacheLife = 5 * time.Minute

// prefix is a prompt up to the end of one of its blocks.
type prefix struct {
	sum        [sha256.Size]byte
	tokens     int
	breakpoint bool // the request asks for it to be cached
}

// cache holds when each cached prefix expires.
type cache map[[sha256.Size]byte]time.Time

// prefixes walks the blocks of a request, which must be in the order in which the API caches them.
func prefixes(all []gjson.Result) []prefix {
	var found []prefix
	hash, size := sha256.New(), 0
	for _, block := range all {
		content := text(block)
		if strings.HasPrefix(content, "x-anthropic-billing-header") { // differs by query, and is no part of the prompt
			continue
		}
		if content == "" {
			block.ForEach(func(key, value gjson.Result) bool {
				if key.Str != "cache_control" {
					content += key.Raw + value.Raw
				}
				return true
			})
		}
		hash.Write([]byte(content))
		size += len(content)
		found = append(found, prefix{
			[sha256.Size]byte(hash.Sum(nil)), size / fake.BytesPerToken, block.Get("cache_control").Exists(),
		})
	}
	return found
}

// automaticPrefixes are those of an API that caches every prompt unasked.
func automaticPrefixes(blocks ...[]gjson.Result) []prefix {
	found := prefixes(slices.Concat(blocks...))
	for i := range found {
		found[i].breakpoint = true
	}
	return found
}

// text reads a text block, or the string that stands for one.
func text(block gjson.Result) string {
	if block.Type == gjson.String {
		return block.Str
	}
	return block.Get("text").Str
}

// price reads the longest cached prefix, writes from there to the last breakpoint, and pays in full for the rest.
func (c cache) price(prompt []prefix) fake.Usage {
	var read, written, total int
	for _, p := range prompt {
		total = p.tokens
		if p.breakpoint {
			written = p.tokens
		}
		if time.Now().Before(c[p.sum]) {
			read, c[p.sum] = p.tokens, time.Now().Add(cacheLife)
		}
	}
	written = max(written, read)
	return fake.Usage{CacheRead: read, CacheWrite: written - read, Input: total - written}
}

// store makes a prompt readable, which the API does once its response has begun.
func (c cache) store(prompt []prefix) {
	for _, p := range prompt {
		if p.breakpoint {
			c[p.sum] = time.Now().Add(cacheLife)
		}
	}
}
