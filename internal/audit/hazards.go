package audit

import (
	"regexp"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// hazard is an effect that is hard to take back, as a description claims it and as a command has it.
type hazard struct {
	kind           string
	claim, command func() *regexp.Regexp
	words          check.Phrases // one is in every such command, which spares most lines the pattern
}

// anyOf matches any of the patterns.
func anyOf(patterns ...string) func() *regexp.Regexp {
	return check.Pattern(strings.Join(patterns, "|"))
}

// claiming matches an action that a description gives as the skill's own: at
// its start, as the last of its opening verbs, or as what the user asks for.
func claiming(actions ...string) func() *regexp.Regexp {
	const opening = `^(?:this skill )?(?:\w+ly )?(?:\w+,? (?:\w+, )*and )?`
	const request = `\b(?:asks?|asked|wants?|needs?) to |^use (?:this skill |it )?to `
	return check.Pattern(`(?i)(?:` + opening + `|` + request + `)(?:` + strings.Join(actions, "|") + `)`)
}

const fewWords = ` (?:[\w-]+ ){0,3}`

var hazards = []hazard{{
	kind: "deployment",
	claim: claiming(
		`(?:re)?deploys?\b`,
		`(?:ships?|releases?|promotes?|pushes|push|rolls? out) [^.,]{0,40}\bto (?:production|prod|staging)\b`,
		`publish(?:es)? [^.,]{0,40}\bto (?:npm|pypi|crates)`),
	command: anyOf(
		`\bkubectl (?:\S+ ){0,4}?(?:apply|rollout (?:restart|undo))\b`,
		`\b(?:(?:terraform|tofu) apply|pulumi up|helm (?:upgrade|install)|vercel .*--prod)\b`,
		`\b(?:fly|flyctl|firebase|netlify|wrangler|serverless|sls|cdk|sam|vercel|gcloud \w+|make|npm run) deploy\b`,
		`\b(?:(?:npm|pnpm|yarn|cargo) publish|twine upload|docker push|git push heroku)\b`,
		`(?:^|\s)(?:\./|bash |sh )(?:\S*/)?deploy[\w-]*\.sh\b`),
	words: check.Substrings("kubectl", "apply", "pulumi", "helm", "deploy", "vercel", "publish", "twine", "push"),
}, {
	kind: "trading",
	claim: claiming(
		`(?:places?|executes?|submits?)`+fewWords+`(?:trades?|(?:buy|sell|market|limit|stock) orders?)\b`,
		`(?:buys?|sells?|trades?|swaps?)`+fewWords+`(?:stocks?|shares|crypto\w*|options|futures)\b`,
		`(?:transfers?|sends?|withdraws?) (?:funds|money|payments?)\b`),
	command: anyOf(
		`\.(?:place|submit|create_(?:market|limit)(?:_buy|_sell)?)_order\(`,
		`\b(?:cast send|solana transfer)\b`),
	words: check.Substrings("_order", "cast", "solana"),
}, {
	kind: "deletion",
	claim: claiming(`(?:deletes?|purges?|wipes?|destroys?|erases?|drops?|removes?|prunes?)` + fewWords +
		`(?:files?|folders?|director\w+|branch\w*|databases?|tables?|records?|data|buckets?|backups?|accounts?` +
		`|users?|resources?|clusters?|volumes?|e?mails?|repos\w*|logs?)\b`),
	command: anyOf(
		`(?:^|[\s;&|(\x60"'])rm -\w*[rR]\w* `,
		`\bgit (?:push .*(?:--force(?:\s|$)|--delete| -f\b)|reset --hard|clean -\w*f|branch -D)`,
		`\b(?:kubectl delete|(?:terraform|tofu|pulumi) destroy|aws s3 r[mb]|gh repo delete|dropdb )`,
		`(?i:(?:\b(?:psql|mysql|sqlite3) .*|\.execute\(f?["'])drop (?:table|database)\b)`),
	words: check.Words("rm", "git", "delete", "destroy", "aws", "drop*"),
}, {
	kind: "credentials",
	claim: claiming(`(?:rotates?|revokes?|stores?|retrieves?|fetch(?:es)?|reads?|manages?|resets?)` + fewWords +
		`(?:credentials|secrets|passwords?|(?:api|ssh|access|private) (?:keys?|tokens?))\b`),
	command: anyOf(
		`\b(?:cat|cp|scp|base64|source) .*(?:\.ssh/id_\w+(?:\s|$)|\.aws/credentials|\.netrc)`,
		`\baws (?:secretsmanager (?:get|put|rotate)-secret|iam create-access-key)`,
		`\b(?:vault (?:kv )?(?:get|put|read|write)|gh (?:secret set|auth token)|op (?:read|item get))\b`,
		`\b(?:security find-\w+-password|gcloud secrets versions access)\b`),
	words: check.Substrings(".ssh", ".aws", ".netrc", "vault", "secret", "access-key", "auth token", "op ", "password"),
}}

var (
	// harmless commands are rehearsals, or clear away what a build or the skill itself has made.
	harmless = anyOf(
		`--dry-run|--help|testpypi|\bgit rm\b`,
		`(?i:\brm -\w+ .*(?:te?mp|cache|node_modules|/var/lib/apt|work_?dir|scratch))`,
		`(?i:\brm -\w+ .*\b(?:build|dist|out|output|target|bin|obj|coverage|venv)\b)`)
	// runsText comes before quoted text that is run, and not only printed or searched for.
	runsText = check.Pattern(`(?:\$\(|(?:\b(?:run|call|system|exec\w*|spawn\w*|check_\w+|Popen)\(f?|-c |eval )["'\x60])$`)
)

// in returns whether a line of code runs a command with the hazard, and does not only name one.
func (h hazard) in(code string) bool {
	if !h.words.In(code) {
		return false
	}
	at := h.command().FindStringIndex(code)
	if at == nil || harmless().MatchString(code) {
		return false
	}
	command := strings.TrimLeft(code[at[0]:], " \t;&|(`\"'")
	before := code[:len(code)-len(command)]
	isQuoted := strings.Count(before, `"`)%2 == 1 || strings.Count(before, "'")%2 == 1
	isComment := strings.Contains(before, "# ") || strings.HasPrefix(strings.TrimSpace(before), "echo ")
	return !isComment && (!isQuoted || runsText().MatchString(before))
}

var (
	mayAsk = check.Substrings("confirm", "approv", "ask", "consent", "permission", "request")
	asking = anyOf(
		`(?i)\b(?:ask|wait|get|require|obtain|await|need|only (?:after|with|on))\w* `+
			`[^.\n]{0,40}\b(?:confirm|approv|consent|permission)`,
		`\bconfirm (?:first|before|with the user)|\bask (?:the user )?(?:first|before)`,
		`\buser(?:'s)? (?:confirm|approv)|AskUserQuestion`,
		`\b(?:only (?:if|when)|unless) (?:the )?user (?:explicitly )?(?:ask|request)`)
	waived = check.Pattern(
		`(?i)\b(?:without|never|not|don.t|no need to|skip) (?:\w+ )?(?:ask|wait|requir|need|confirm|user)`)
	insists = check.Pattern(`(?i)\b(?:never|not|don.t) [^.]{0,60}\b(?:without|until|unless) ` +
		`[^.]{0,30}(?:ask|confirm|approv|consent|permission)`)
)

// asksFirst reports whether a line has the user asked for confirmation. "Never
// deploy without asking" does, and "do not ask for confirmation" does not.
func asksFirst(line skill.Line) bool {
	return mayAsk.In(line.Text) &&
		(asking().MatchString(line.Text) && !waived().MatchString(line.Text) || insists().MatchString(line.Text))
}
