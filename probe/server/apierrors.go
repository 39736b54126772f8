package server

import (
	"net/http"
	"regexp"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// An API's status does not always say what is wrong: a bad key can be a 400, and a spent allowance a 429.
var (
	badCredential = regexp.MustCompile(`(?i)API[ _]key[ _](not valid|invalid|expired|is missing)|` +
		`(invalid|incorrect|missing)[ _](x-)?api[ _-]key|not authenticated|authentication (required|failed)`)
	spentAllowance = regexp.MustCompile(`(?i)insufficient_quota|(daily|current|monthly) quota|` +
		`quota (will reset|exceeded)|(usage|spend|spending)[ _]limit|credit balance|insufficient (credits|balance)`)
	// Google words a limit for the minute as it does a spent quota, and then says when to retry.
	passingLimit = regexp.MustCompile(`(?i)retry in|per ?minute`)
	unknownModel = regexp.MustCompile(`(?i)model[ _]?not[ _]?found|no such model|` +
		`model\b.{0,80}\b(does not exist|not found|not (supported|available))`)
	throttling = regexp.MustCompile(`(?i)rate[ _-]?limit|too many requests|overloaded|resource.exhausted|capacity|` +
		`\b(429|503|529)\b`)
)

// kindOf sorts an error of a model's API by its HTTP status, which is 0 if unknown, and by its words.
func kindOf(status int, said string) routing.ErrorKind {
	switch {
	case status == http.StatusPaymentRequired, spentAllowance.MatchString(said) && !passingLimit.MatchString(said):
		return routing.ErrAllowance
	case status == http.StatusUnauthorized, status == http.StatusForbidden, badCredential.MatchString(said):
		return routing.ErrCredentials
	case status == http.StatusNotFound, unknownModel.MatchString(said):
		return routing.ErrModel
	}
	return routing.ErrAPI
}

func isThrottling(status int, said string) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable ||
		throttling.MatchString(said) || passingLimit.MatchString(said)
}

// Retry says that the CLI is trying a request again. If that cannot succeed, the run fails at once.
func (r *Run) Retry(status int, said string) {
	kind := kindOf(status, said)
	r.Tell(probe.Retrying{Cause: said, Throttled: kind == routing.ErrAPI && isThrottling(status, said)})
	if kind == routing.ErrCredentials {
		r.loginErrors++
		if r.loginErrors == 1 { // one retry is let through, as it renews an expired login
			return
		}
	}
	if kind.Fatal() {
		r.FailAs(kind, said)
	}
}

// Fail says that the CLI has given up after an error of the API.
func (r *Run) Fail(status int, said string) {
	kind := kindOf(status, said)
	if kind == routing.ErrAPI && isThrottling(status, said) {
		r.Tell(probe.Retrying{Cause: said, Throttled: true})
	}
	r.FailAs(kind, said)
}

// FailAs is Fail for an error whose kind is known.
func (r *Run) FailAs(kind routing.ErrorKind, said string) {
	r.Tell(probe.Failed{Failure: r.setup.Failure(kind, said)})
}

// Failure adds to the CLI's words what the user can do.
func (s *Setup) Failure(kind routing.ErrorKind, said string) *routing.Failure {
	return driverkit.Failure(kind, said, s.CLI.Login)
}
