package importer

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

var extensions = []string{
	".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".md", ".markdown",
}

func getExtension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// HasKnownExtension reports whether the extension of path is that of a supported syntax.
func HasKnownExtension(path string) bool { return slices.Contains(extensions, getExtension(path)) }

// IsMarkdown reports whether path has a Markdown extension.
func IsMarkdown(path string) bool {
	return getExtension(path) == ".md" || getExtension(path) == ".markdown"
}

// IsDelimited reports whether path has a CSV or TSV extension.
func IsDelimited(path string) bool {
	return getExtension(path) == ".csv" || getExtension(path) == ".tsv"
}

// Decode turns data into a tree, in the syntax that the extension of source.Path gives, or else as JSON.
func Decode(data []byte, source Source) (*datafile.Node, error) {
	text, err := datafile.DecodeText(data)
	if err != nil {
		return nil, err
	}
	switch getExtension(source.Path) {
	case ".jsonl", ".ndjson":
		return datafile.DecodeJSONLines(text)
	case ".yaml", ".yml":
		return datafile.DecodeYAML(text)
	case ".toml":
		return datafile.DecodeTOML(text)
	}
	switch {
	case IsDelimited(source.Path):
		return decodeCSV(text, source)
	case IsMarkdown(source.Path) && !json.Valid(text):
		return decodeMarkdown(text, source)
	}
	root, err := datafile.DecodeJSON(text)
	if err != nil && !HasKnownExtension(source.Path) {
		return nil, fmt.Errorf("%w; it was read as JSON, as its extension is none of %s",
			err, strings.Join(extensions, " "))
	}
	return root, err
}
