package copilot

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// The CLI gets a private home of links to the user's, since it saves every session there.
//
// A login survives that. config.json, which is copied, names the account. Its token is in the system's keychain,
// whatever the home, or else in that same file. The CLI reads a GitHub token and does not renew it.

const runHome = "home"

// ownState are patterns for the parts of the home that the CLI writes to, or that hold approvals.
var ownState = []string{
	"session-state", "logs", "ide", "run", "*.db", "*.db-*", "*.lock", "command-history*", "permissions-config.json",
}

func (b *backend) makeHome(name string) error {
	home := b.Path(name)
	if err := b.Mirror(b.usersHome, home); err != nil {
		return err
	}
	for _, pattern := range ownState {
		found, _ := fs.Glob(os.DirFS(home), pattern)
		for _, state := range found {
			if err := b.Remove(filepath.Join(home, state)); err != nil {
				return err
			}
		}
	}
	if name != runHome {
		if err := b.Remove(filepath.Join(home, "lsp-config.json")); err != nil {
			return err
		}
	}
	return errors.Join(
		b.Copy(filepath.Join(b.usersHome, "config.json"), filepath.Join(home, "config.json")),
		b.writeSettings(home, nil),
		b.writeServers(home),
		b.linkSkills(home),
	)
}

// writeSettings turns off the hooks with the given keys.
func (b *backend) writeSettings(home string, hooksOff []string) error {
	settings := server.NewEdit(b.settings)
	settings.Delete("allowedUrls", "defaultMode", "defaultPermissionMode", "permissions.allow")
	for _, setting := range []string{"autoUpdate", "remoteExport", "remoteSessions", "ide.autoConnect"} {
		settings.Set(setting, false)
	}
	for _, key := range b.settings.Get("disabledHooks").Array() {
		hooksOff = append(hooksOff, key.Str)
	}
	if len(hooksOff) > 0 {
		settings.Set("disabledHooks", hooksOff)
	}
	return settings.Save(b.Setup, filepath.Join(home, "settings.json"))
}

// writeServers has the user's MCP servers start in the workspace's folder, and so never in a case's.
func (b *backend) writeServers(home string) error {
	const name = "mcp-config.json"
	config, err := server.ReadSettings(filepath.Join(b.usersHome, name))
	if err != nil || !config.Get("mcpServers").Exists() {
		return err
	}
	edited := server.NewEdit(config)
	for name, s := range config.Get("mcpServers").Map() {
		dir := s.Get("cwd").Str
		isFixed := filepath.IsAbs(dir) || strings.HasPrefix(dir, "~") || strings.HasPrefix(dir, "$")
		if s.Get("command").Exists() && !isFixed {
			edited.Set("mcpServers."+gjson.Escape(name)+".cwd", filepath.Join(b.Dir, dir))
		}
	}
	return edited.Save(b.Setup, filepath.Join(home, name))
}

// The server reads neither the model nor the provider from the user's environment, as the CLI does.

func (b *backend) model() string {
	return cmp.Or(b.Options.Model, os.Getenv("COPILOT_MODEL"), b.settings.Get("model").Str, providerVariable("MODEL_ID"))
}

func providerVariable(name string) string { return os.Getenv("COPILOT_PROVIDER_" + name) }

func hasOwnProvider() bool { return providerVariable("BASE_URL") != "" }

func (b *backend) ownProvider() server.Object {
	provider := server.Object{}
	for field, variable := range map[string]string{
		"baseUrl": "BASE_URL", "type": "TYPE", "apiKey": "API_KEY", "bearerToken": "BEARER_TOKEN",
		"wireApi": "WIRE_API", "transport": "TRANSPORT", "modelId": "MODEL_ID", "wireModel": "WIRE_MODEL",
	} {
		if value := providerVariable(variable); value != "" {
			provider[field] = value
		}
	}
	for field, variable := range map[string]string{
		"maxPromptTokens": "MAX_PROMPT_TOKENS", "maxOutputTokens": "MAX_OUTPUT_TOKENS",
	} {
		if count, err := strconv.Atoi(providerVariable(variable)); err == nil {
			provider[field] = count
		}
	}
	if version := providerVariable("AZURE_API_VERSION"); version != "" {
		provider["azure"] = server.Object{"apiVersion": version}
	}
	if command := providerVariable("API_KEY_COMMAND"); command != "" { // which must not start in a case's folder
		provider["apiKeyCommand"] = "cd " + server.Quote(b.Dir) + " || exit\n" + command
	}
	headers := server.Object{}
	for line := range strings.Lines(strings.ReplaceAll(providerVariable("HEADERS"), `\n`, "\n")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	provider["headers"] = headers
	return provider
}

func credential() string {
	if hasOwnProvider() {
		return "your own provider, from COPILOT_PROVIDER_BASE_URL"
	}
	for _, variable := range []string{"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"} {
		if os.Getenv(variable) != "" {
			return "the Copilot plan of the token from " + variable
		}
	}
	return "the Copilot plan of your GitHub login"
}

// checkLogin is needed since a session without a login or a model takes a prompt, and then does nothing.
func (p *process) checkLogin(ctx context.Context) error {
	if hasOwnProvider() {
		if p.backend.model() == "" {
			return p.backend.Failure(routing.ErrModel, "your own provider needs a model")
		}
		return nil
	}
	status, err := p.Call(ctx, "auth.getStatus", server.Object{})
	if err == nil && !status.Get("isAuthenticated").Bool() {
		return p.backend.Failure(routing.ErrCredentials, "Copilot CLI says: "+status.Get("statusMessage").Str)
	}
	return err
}
