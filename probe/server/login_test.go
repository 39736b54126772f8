//go:build unix

package server_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// Each test here logs in as a subscriber does, against a stand-in for the provider's accounts on loopback.

// serveAccounts answers each path, and returns its URL.
func (w *world) serveAccounts(routes map[string]func(body string, header http.Header) string) string {
	mux := http.NewServeMux()
	for path, answer := range routes {
		mux.HandleFunc(path, func(out http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			reply := answer(string(body), r.Header)
			out.Header().Set("Content-Type", "application/json")
			if strings.HasPrefix(reply, "data: ") {
				out.Header().Set("Content-Type", "text/event-stream")
			} else if gjson.Get(reply, "error").Exists() {
				out.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(out, reply)
		})
	}
	accounts := httptest.NewServer(mux)
	w.Cleanup(accounts.Close)
	return accounts.URL
}

func always(reply string) func(string, http.Header) string {
	return func(string, http.Header) string { return reply }
}

// askAPI passes a request on to the scripted API, and gives its whole response.
func (w *world) askAPI(path, body string, header http.Header) string {
	request := httptest.NewRequestWithContext(w.Context(), http.MethodPost, path, strings.NewReader(body))
	request.Header = header
	response := httptest.NewRecorder()
	w.API.ServeHTTP(response, request)
	return response.Body.String()
}

func (w *world) unset(prefixes ...string) {
	for _, prefix := range prefixes {
		w.Env = slices.DeleteFunc(w.Env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	}
}

// firesWith checks that a batch works, and is paid with the named credential.
func (w *world) firesWith(credential string, flags ...string) {
	w.Helper()
	w.script("q", loads("pdf"))
	set := w.Write(w.Root+"/set.json", `[{"query": "q", "should_trigger": true}]`)
	w.Measure(w.once(append(flags, "--eval-set", set)...)...).Exits(0, credential).Has("recall", "1")
}

// redirectGoogle has Node load Gemini CLI with another address for Google's accounts, for which it has no setting.
const redirectGoogle = `require("node:module").registerHooks({
  load(url, context, next) {
    const loaded = next(url, context)
    if (loaded.source) loaded.source = String(loaded.source).replace(/https:\/\/(oauth2|www)\.googleapis\.com/g, %q)
    return loaded
  },
})`

// logInToGoogle gives the user a login whose access token has expired. Google does not rotate a refresh token.
func (w *world) logInToGoogle(refreshToken string) {
	accounts := w.serveAccounts(map[string]func(string, http.Header) string{
		"/token": func(body string, _ http.Header) string {
			if !strings.Contains(body, "refresh_token=lasting") {
				return `{"error":"invalid_grant"}`
			}
			return `{"access_token":"renewed","expires_in":3600,"token_type":"Bearer"}`
		},
		"/tokeninfo":                 always(`{"expires_in":3600,"scope":"all"}`),
		"/oauth2/v2/userinfo":        always(`{"email":"user@example.com"}`),
		"/v1internal:loadCodeAssist": always(`{"currentTier":{"id":"free-tier"},"cloudaicompanionProject":"p"}`),
		"/v1internal:streamGenerateContent": func(body string, header http.Header) string {
			header.Set("X-Goog-Api-Key", strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
			var stream strings.Builder
			for line := range strings.Lines(w.askAPI("/m:streamGenerateContent", gjson.Get(body, "request").Raw, header)) {
				if data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok {
					fmt.Fprintf(&stream, "data: {\"response\":%s}\n\n", data)
				}
			}
			return stream.String()
		},
		"/": always("{}"),
	})
	w.unset("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
	w.Env = append(w.Env, "CODE_ASSIST_ENDPOINT="+accounts,
		"NODE_OPTIONS=--require="+w.Write(w.Root+"/redirect.cjs", fmt.Sprintf(redirectGoogle, accounts)))
	w.setting("security.auth.selectedType", "oauth-personal")
	w.WriteJSON(w.Home+"/.gemini/oauth_creds.json",
		server.Object{"access_token": "expired", "refresh_token": refreshToken, "expiry_date": 1})
	w.API.Key = "renewed"
}

func TestAGoogleLoginIsRenewedAndKept(t *testing.T) {
	onEach(t, func(w *world) {
		w.logInToGoogle("lasting")
		changes := w.watchFiles()
		w.firesWith("your Google login")
		if changed := changes(); len(changed) > 0 {
			w.Errorf("changed: %q", changed)
		}
		w.RunCLI(w.Machine.OneShot("Am I still logged in?")...)
	}, "gemini")
}

func TestARevokedGoogleLoginIsAClearError(t *testing.T) {
	onEach(t, func(w *world) {
		w.logInToGoogle("revoked")
		w.Set("pdf", "q")
		w.Measure(w.once()...).Exits(2, "log in with `gemini`")
		w.leavesNothing()
	}, "gemini")
}

func TestAGitHubLoginIsUsedAndKept(t *testing.T) {
	onEach(t, func(w *world) {
		const token = "gho_lasting"
		accounts := w.serveAccounts(map[string]func(string, http.Header) string{
			"/user":                  always(`{"login":"user","id":1}`),
			"/copilot_internal/user": always(`{"login":"user","copilot_plan":"individual","chat_enabled":true}`),
			"/models": always(`{"data":[{"id":"claude-sonnet-4.5","name":"Sonnet","model_picker_enabled":true,` +
				`"supported_endpoints":["/chat/completions"],"policy":{"state":"enabled"},"capabilities":{"type":"chat",` +
				`"family":"claude-sonnet-4.5","supports":{"streaming":true,"tool_calls":true},` +
				`"limits":{"max_context_window_tokens":200000,"max_prompt_tokens":128000,"max_output_tokens":16000}}}]}`),
			"/chat/completions": func(body string, header http.Header) string {
				return w.askAPI("/v1/chat/completions", body, header)
			},
		})
		w.unset("COPILOT_PROVIDER_", "COPILOT_OFFLINE")
		w.Env = append(w.Env, "COPILOT_DEBUG_GITHUB_API_URL="+accounts, "COPILOT_API_URL="+accounts)
		w.API.Key = token
		w.Set("pdf", "q")
		w.Measure(w.once()...).Exits(2, "copilot login")

		w.setting("storeTokenPlaintext", true)
		login := exec.Command(w.CLI, "login", "--with-token")
		login.Env = w.Env
		login.Stdin = strings.NewReader(token)
		if said, err := login.CombinedOutput(); err != nil {
			w.Fatalf("%v: %s", err, said)
		}
		changes := w.watchFiles()
		w.firesWith("your GitHub login")
		if changed := changes(); len(changed) > 0 {
			w.Errorf("changed: %q", changed)
		}
	}, "copilot")
}

// rotatingLogin renews its token in the way of OpenCode's own plugins for subscriptions.
const rotatingLogin = `export const Login = async ({ client }) => ({
  auth: { provider: "scripted", methods: [], loader: async (stored) => ({
    fetch: async (url, init) => {
      if ((await stored()).expires < Date.now()) {
        const body = { type: "oauth", access: "renewed", refresh: "rotated", expires: Date.now() + 3600000 }
        await client.auth.set({ path: { id: "scripted" }, body })
      }
      const headers = new Headers(init.headers)
      headers.set("authorization", "Bearer " + (await stored()).access)
      return fetch(url, { ...init, headers })
    },
  }) },
})`

func TestOpenCodeSavesARenewedLoginInTheUsersOwnFile(t *testing.T) {
	onEach(t, func(w *world) {
		w.Write(w.Home+"/.config/opencode/plugins/login.js", rotatingLogin)
		file := w.Write(w.Home+"/.local/share/opencode/auth.json",
			`{"scripted":{"type":"oauth","access":"expired","refresh":"first","expires":1}}`)
		w.API.Key = "renewed"
		w.firesWith("your credential for scripted")
		if saved := w.Read(file); gjson.Get(saved, "scripted.refresh").Str != "rotated" {
			w.Errorf("the user is left with %s", saved)
		}
	}, "opencode")
}

func chatGPTToken(expires time.Time) string {
	claims := server.Encode(server.Object{
		"exp": expires.Unix(), "email": "user@example.com",
		"https://api.openai.com/auth": server.Object{"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"},
	})
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

// A refresh token of ChatGPT's works once. So no process may end between asking for a new one and saving it.
func TestCodexSavesARenewedLoginInTheUsersOwnFile(t *testing.T) {
	onEach(t, func(w *world) {
		renewed := chatGPTToken(time.Now().Add(24 * time.Hour))
		var renewals atomic.Int32
		accounts := w.serveAccounts(map[string]func(string, http.Header) string{
			"/token": func(string, http.Header) string {
				if renewals.Add(1) > 1 {
					return `{"error":{"code":"refresh_token_reused"}}`
				}
				time.Sleep(8 * time.Second) // longer than a process is given to exit
				return server.Encode(server.Object{"id_token": renewed, "access_token": renewed, "refresh_token": "rotated"})
			},
		})
		settings := strings.Replace(w.Read(w.Machine.SettingsFile()),
			`env_key = "SCRIPTED_API_KEY"`, "requires_openai_auth = true", 1)
		w.Write(w.Machine.SettingsFile(), settings+fmt.Sprintf("chatgpt_base_url = %q\n", accounts))
		w.Env = append(w.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+accounts+"/token")
		w.Set("pdf", "q")
		w.Measure(w.once()...).Exits(2, "codex login")

		expired := chatGPTToken(time.Unix(1, 0))
		file := w.WriteJSON(w.Home+"/.codex/auth.json", server.Object{
			"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z",
			"tokens": server.Object{
				"id_token": expired, "access_token": expired, "refresh_token": "first", "account_id": "account",
			},
		})
		w.API.Key = renewed
		w.firesWith("your ChatGPT plan")
		if saved := w.Read(file); gjson.Get(saved, "tokens.refresh_token").Str != "rotated" || renewals.Load() != 1 {
			w.Errorf("after %d renewals the user is left with %s", renewals.Load(), saved)
		}
	}, "codex")
}
