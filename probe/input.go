package probe

import "encoding/json"

// Input is what comes with a case's query. The zero value is a first prompt in the workspace's own folder.
type Input struct {
	// History is empty, or turns that alternate from the user's to the assistant's. It is only text to the model:
	// a driver expands no command and no mention in it, and runs none of its tool calls.
	History []Message
	Folder  *Folder
}

// Prompt is what one run sends.
type Prompt struct {
	History []Message
	Query   string
}

// Message is one turn of a conversation.
type Message struct {
	Role   string // "user" or "assistant"
	Blocks []Block
}

// Block is a part of a turn, as in the Messages API.
type Block struct {
	Type      string          // "text", "tool_use" or "tool_result"
	Text      string          // of text, or of a tool_result
	ID        string          // of a tool_use
	Name      string          // of a tool_use
	Input     json.RawMessage // of a tool_use; always an object
	ToolUseID string          // of a tool_result
	IsError   bool            // of a tool_result
}

// Folder is what a case's working folder holds. Its files may be a stranger's, so a driver starts nothing
// of the user's inside it.
type Folder struct {
	// Name must be the same for the same content, and differ for any other. It is part of the folder's path.
	Name  string
	Files []File
	// Git makes the folder a repository with one fixed commit.
	Git bool
}

// File is one file of a Folder.
type File struct {
	Path string // relative, with slashes
	Data []byte
}
