package importer

import (
	"regexp"
	"strings"
)

// Keys are English almost everywhere, but the headings and columns of a Markdown file are in its author's language.
// These expressions cover Chinese, Japanese, Korean, Russian, Spanish, Portuguese, French and German.
var (
	foreignNegative = regexp.MustCompile(`(?i)(不|非)(应该?|應該?|应当|该|該|会|要|得)?被?(触发|觸發|激活)|[负負反](例|向|样本)|` +
		`(発火|起動|トリガー)(しない|すべきでない|してはいけない)|(트리거|발동)\S* ?(안|않|말)|` +
		`не (долж\S+ )?(срабат|сработ|активир)|(no|não) (deb|dev)\S+ (se )?(a[ck]?tiv|dispar|acion)|` +
		`ne d\S+ pas (se )?déclench|nicht (auslös|trigger)`)
	foreignPositive = regexp.MustCompile(`(?i)(应该?|應該?|应当|该|必须)被?(触发|觸發|激活)|正(例|向|样本)|` +
		`(発火|起動|トリガー)すべき|(트리거|발동)\S*야|` +
		`долж\S+ (срабат|сработ|активир)|(deb|dev)\S+ (se )?(a[ck]?tiv|dispar|acion)|` +
		`d(oi|evr)\S+ (se )?déclench|(soll|muss)\S* (auslös|trigger)`)
	foreignTriggerKey = regexp.MustCompile(`^(是否|预期|期望)应?该?(触发|激活|(触发|命中)?的?(技能|skill))$`)

	foreignPromptWords = NewWordSet(`提示词 用户输入 输入 请求 用户请求 问题 用户说 用户会说 提问 问法
		プロンプト 入力 프롬프트 입력
		запрос промпт фраза формулировка consulta frase pedido requête anfrage eingabe`)
)

// classifyForeignHeading reads a heading that says "should trigger" or "should not trigger" in another language.
func classifyForeignHeading(heading string) Label {
	isNegative := foreignNegative.MatchString(heading)
	isPositive := foreignPositive.MatchString(foreignNegative.ReplaceAllString(heading, ""))
	switch {
	case isPositive == isNegative:
		return NoLabel
	case isPositive:
		return Positive
	}
	return Negative
}

// isForeignLabelKey reads a column name such as "Deve ativar?".
func isForeignLabelKey(key fieldKey) bool {
	const maxWordCount = 3
	return isSentence(key.text) && len(key.words) <= maxWordCount &&
		(foreignTriggerKey.MatchString(key.normalized) || classifyForeignHeading(clipKey(key.text)) == Positive)
}

// parseForeignValue reads a Chinese value that is only "trigger" or "do not trigger".
func parseForeignValue(text string) Label {
	switch strings.TrimLeft(text, tickMarks+crossMarks+" \uFE0F") {
	case "触发", "应触发", "应该触发":
		return Positive
	case "不触发", "不应触发", "不应该触发":
		return Negative
	}
	return NoLabel
}
