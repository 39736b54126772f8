package gemini

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// rule is one of the policy engine's, with all its fields.
type rule map[string]any

// policy is a file of rules.
type policy struct {
	Rules []rule `toml:"rule"`
}

// The priorities within a tier. The highest rule that matches a call decides it.
const (
	usersPriority   = 980 // at most
	denyAllPriority = 990
	askPriority     = 995
	protectPriority = 999
)

// checkSystemPolicies finds an organisation's policy, beside which the CLI ignores ours.
func (u *userSettings) checkSystemPolicies() error {
	found, _ := filepath.Glob(filepath.Join(systemFolder(), "policies", "*.toml"))
	if len(found) > 0 {
		return fmt.Errorf("it takes no other admin policy beside %s", found[0])
	}
	return nil
}

// readRules reads the user's own policies. Like the CLI, it skips a file that is no valid TOML.
func (u *userSettings) readRules() ([]rule, error) {
	places := []string{u.path("policies")}
	if u.get("policyPaths.0").Exists() {
		places = nil
	}
	for _, place := range slices.Concat(u.get("policyPaths").Array(), u.get("adminPolicyPaths").Array()) {
		if inHome, ok := strings.CutPrefix(place.Str, "~"); ok {
			place.Str = u.home + inHome
		}
		places = append(places, place.Str)
	}
	var rules []rule
	for _, place := range places {
		files, _ := filepath.Glob(filepath.Join(place, "*.toml"))
		if strings.HasSuffix(place, ".toml") {
			files = []string{place}
		}
		for _, file := range files {
			text, err := server.ReadText(file)
			if err != nil {
				return nil, err
			}
			var read policy
			if toml.Unmarshal([]byte(text), &read) == nil {
				rules = append(rules, read.Rules...)
			}
		}
	}
	return rules, nil
}

// askedTools may run if trigger-probe agrees.
func askedTools() []string {
	var names []string
	for name, tool := range tools {
		if tool.Harmless || tool.Action == routing.Looks || tool.Action == routing.PicksSkill {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// gateRules deny every tool but the asked ones, and keep in force what the user forbids of those.
func gateRules(users []rule) []rule {
	rules := []rule{
		// With a pattern, a rule that denies leaves the tool in the request.
		{"toolName": "*", "argsPattern": ".*", "decision": "deny", "priority": denyAllPriority},
		{"toolName": askedTools(), "decision": "ask_user", "priority": askPriority},
	}
	for _, r := range users {
		if r.protectsFromAskedTools() {
			rules = append(rules, r.withPriority(protectPriority))
		}
	}
	return rules
}

func (r rule) protectsFromAskedTools() bool {
	names := strings.Fields(strings.Trim(fmt.Sprint(r["toolName"]), "[]")) // which is one name or a list
	isAsked := func(name string) bool { return slices.Contains(askedTools(), name) }
	coversAll := slices.Contains(names, "*") && r["argsPattern"] != nil
	return r["decision"] == "deny" && (coversAll || slices.ContainsFunc(names, isAsked))
}

// belowTheGate are the user's rules at priorities that decide no call. They still say which tools the model sees.
func belowTheGate(users []rule) []rule {
	var rules []rule
	for _, r := range users {
		priority, _ := r["priority"].(int64)
		if priority > usersPriority {
			priority = usersPriority - 1
			if r["decision"] == "deny" {
				priority = usersPriority
			}
		}
		rules = append(rules, r.withPriority(priority))
	}
	return rules
}

func (r rule) withPriority(priority int64) rule {
	changed := maps.Clone(r)
	changed["priority"] = priority
	return changed
}

func (b *backend) writePolicy(path string, rules []rule) error {
	data, err := toml.Marshal(policy{rules})
	if err != nil {
		return err
	}
	return b.Write(path, string(data))
}
