package api

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

// object is a JSON object on its way to a CLI.
type object map[string]any

// encode writes a value that is made of plain data, and so cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func sendJSON(w http.ResponseWriter, status int, value any) int {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(value))
	return status
}

// sendEvent sends one event of a stream at once. Its name may be empty.
func sendEvent(w http.ResponseWriter, name, data string) {
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush() // a CLI that has gone shows in the request's context
}

// textsOf reads each of some contents, which is a string or a list of blocks.
func textsOf(contents gjson.Result) []string {
	var texts []string
	for _, content := range contents.Array() {
		for _, block := range content.Array() {
			texts = append(texts, text(block))
		}
	}
	return texts
}
