package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// fatalKinds are the CLI's errors after which no run can succeed.
var fatalKinds = map[string]routing.ErrorKind{
	"authentication_failed":  routing.ErrCredentials,
	"oauth_org_not_allowed":  routing.ErrCredentials,
	"account_on_hold":        routing.ErrCredentials,
	"verification_required":  routing.ErrCredentials,
	"cloud_credential_error": routing.ErrCredentials,
	"billing_error":          routing.ErrAllowance,
	"model_not_found":        routing.ErrModel,
}

func (t *translator) fail(kind routing.ErrorKind, said string) {
	t.failed = true
	t.tell(probe.Failed{Failure: driverkit.Failure(kind, said, "claude auth login")})
}

func (t *translator) readAllowance(info gjson.Result) {
	switch {
	case info.Get("isUsingOverage").Bool():
		t.billed.ExtraUsage = true
	case info.Get("status").Str == "rejected":
		limit := cmp.Or(info.Get("rateLimitType").Str, "limit reached")
		t.fail(routing.ErrAllowance, "the subscription's allowance is spent ("+limit+")")
	}
}

func (t *translator) readRetry(line gjson.Result) {
	if line.Get("subtype").Str != "api_retry" {
		return
	}
	cause := line.Get("error").Str
	t.tellRetry(cause)
	// The CLI would retry for minutes. One retry is let through, as it renews an expired login.
	if kind, isFatal := fatalKinds[cause]; isFatal && line.Get("attempt").Int() > 1 {
		t.fail(kind, fmt.Sprintf("the API answered %d, %s", line.Get("error_status").Int(), cause))
	}
}

func (t *translator) tellRetry(cause string) {
	t.tell(probe.Retrying{Cause: cause, Throttled: cause == "rate_limit" || cause == "overloaded"})
}

// readSynthetic reads a message that the CLI made up to report an error.
func (t *translator) readSynthetic(line gjson.Result) {
	cause := line.Get("error").Str
	t.tellRetry(cause)
	t.lastAPIError = line.Get("message.content.0.text").Str
	if kind, isFatal := fatalKinds[cause]; isFatal {
		t.fail(kind, cmp.Or(t.lastAPIError, cause))
	} else if isSpendingLimit(t.lastAPIError) {
		t.fail(routing.ErrAllowance, t.lastAPIError)
	}
}

// isSpendingLimit knows the API's words for a workspace's or an organisation's own limit.
// It comes as a plain 400, which the CLI takes for no billing error.
func isSpendingLimit(said string) bool {
	said = strings.ToLower(said)
	return strings.Contains(said, "usage limit") || strings.Contains(said, "spend limit")
}

// readResult takes the cost, and the ending if there is none yet. Its subtype is
// no guide: a failure can say "success", and the turn limit says "error".
func (t *translator) readResult(line gjson.Result) {
	t.finished = true
	t.readCost(line)
	reason := line.Get("terminal_reason").Str
	subtype := line.Get("subtype").Str
	said := cmp.Or(line.Get("result").Str, t.lastAPIError, line.Get("errors.0").Str, reason, subtype)
	switch {
	case subtype == "error_max_turns":
		t.tell(probe.Finished{AtTurnLimit: true})
	case line.Get("is_error").Bool():
		t.fail(routing.ErrAPI, said)
	case len(t.messages) == 0:
		t.fail(routing.ErrNoResult, "the CLI never asked the model, as when a hook blocks the prompt: "+said)
	case reason != "" && reason != "completed":
		t.fail(routing.ErrNoResult, "the CLI ended the run early: "+reason)
	default:
		t.tell(probe.Finished{})
	}
}

func (t *translator) readCost(result gjson.Result) {
	t.billed.CostUSD = result.Get("total_cost_usd").Float()
	t.billed.Tokens = routing.Tokens{}
	for _, usage := range result.Get("modelUsage").Map() {
		t.billed.CostGuessed = t.billed.CostGuessed || usage.Get("costBasis").Str == "unknown"
		t.billed.Tokens = t.billed.Tokens.Plus(routing.Tokens{
			Input:      usage.Get("inputTokens").Int(),
			CacheWrite: usage.Get("cacheCreationInputTokens").Int(),
			CacheRead:  usage.Get("cacheReadInputTokens").Int(),
			Output:     usage.Get("outputTokens").Int(),
		})
	}
}
