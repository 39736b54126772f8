package claude

import "github.com/tidwall/gjson"

// credential words the one that pays. keyHelper names the settings with an apiKeyHelper, if there is one.
func credential(account gjson.Result, keyHelper string) string {
	provider := account.Get("apiProvider").Str
	plan := account.Get("subscriptionType").Str
	key := sourceOf(account.Get("apiKeySource"))
	token := sourceOf(account.Get("tokenSource"))
	helper := "apiKeyHelper in " + keyHelper
	switch {
	case provider != "" && provider != "firstParty":
		return "your " + provider + " account"
	// The CLI sends these two pairs together, and the server chooses.
	case key == "ANTHROPIC_API_KEY" && keyHelper != "":
		return "the API key from " + key + ", sent along with the one from " + helper
	case key != "" && token == "ANTHROPIC_AUTH_TOKEN":
		return "the API key from " + key + ", sent along with the token from " + token
	case keyHelper != "":
		return "the API key from " + helper
	case key != "" && plan == "": // a key is sent in place of a login, although the CLI names both
		return "the API key from " + key
	case plan != "":
		return "your subscription (" + plan + ")"
	case token != "":
		return "the token from " + token
	}
	return "no credential that the CLI names"
}

func sourceOf(value gjson.Result) string {
	if value.Str == "none" {
		return ""
	}
	return value.Str
}

// keyHelper names the settings that have an apiKeyHelper, or is empty.
func (i *inspection) keyHelper() string {
	if command, source := i.settings.Get("apiKeyHelper"); command.Str != "" {
		return source
	}
	return ""
}

// standsOnLogin reports whether the CLI took itself to have a login only because its apiKeyHelper was blanked.
// The default model depends on that.
func (i *inspection) standsOnLogin() bool {
	account := i.hello.Get("account")
	hasLogin := account.Get("subscriptionType").Str != "" || sourceOf(account.Get("tokenSource")) != ""
	return i.keyHelper() != "" && hasLogin && sourceOf(account.Get("apiKeySource")) == ""
}
