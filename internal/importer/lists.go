package importer

import (
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// caseList is a list that may hold cases, with what the keys above it say about them.
type caseList struct {
	items []*datafile.Node
	line  int
	key   string // the nearest one above it

	label    Label
	labelKey string // the key or heading that gives label
	owner    string
	ownerKey string // the field that gives owner, if a key or a heading does not
	// ownerHeading is the key or heading that gives owner, and isOwnerCertain is unset if only its form suggests a skill.
	ownerHeading   string
	isOwnerCertain bool
	split          string

	isMain             bool // it is the whole file, or is under one of mainListKeys at the root
	isDisabled         bool
	isLabelledAtRoot   bool // a key of the root gives label
	isAboutTriggers    bool // the file's name or a key above it says so
	isUnderSkillsKey   bool // the key directly above it says that its children are skills
	hasLabelledSibling bool
}

// listFinder walks a file's tree for its lists of cases.
type listFinder struct {
	Source
	root  *datafile.Node
	lists []caseList
	// owners are the skills for which the file has lists.
	owners map[string]bool
	// labelledKeys has the first key or heading that gives each label, whether or not any case is under it.
	labelledKeys map[Label]*datafile.Node
	// strayPrompts are single texts under a key that would label a list.
	strayPrompts []Skipped
}

func findLists(root *datafile.Node, source Source) (*listFinder, error) {
	f := &listFinder{Source: source, root: root, owners: map[string]bool{}, labelledKeys: map[Label]*datafile.Node{}}
	context := caseList{isMain: root.Kind == datafile.List, isAboutTriggers: isNamedForTriggers(source.Path)}
	if f.isCase(root) && root.Get(mainListKeys...).Items() == nil {
		context.items = []*datafile.Node{root}
		context.line = root.Line
		f.lists = []caseList{context}
		return f, nil
	}
	if label, key := f.readGroupLabel(root); label != NoLabel {
		context.label, context.labelKey = label, key
	}
	return f, f.walk(root, context)
}

// walk adds the lists at or below parent. context holds what the keys above have said.
func (f *listFinder) walk(parent *datafile.Node, context caseList) error {
	var cases, groups []*datafile.Node
	for _, child := range parent.Children {
		switch {
		case parent.Kind == datafile.List && isComment(child):
		case parent.Kind == datafile.List && (child.Kind != datafile.Object || !f.containsCases(child)), f.isCase(child):
			cases = append(cases, child)
		case child.Kind == datafile.Object || child.Kind == datafile.List:
			groups = append(groups, child)
		case isSentence(child.Text) && classifyListKey(child.Key) != NoLabel && !hasLabelValue(child, f.Skills):
			err := datafile.Errorf(child.Line, "the text under %.60q and any beside it: put each in a list", child.Key)
			f.strayPrompts = append(f.strayPrompts, Skipped{context.owner, err})
		}
	}
	if len(cases) > 0 {
		list := context
		list.items = cases
		list.line = parent.Line
		f.lists = append(f.lists, list)
	}
	siblings := f.describeSiblings(groups)
	for _, group := range groups {
		// A skill may be called release-notes, so the content under such a key decides.
		if isNonCaseKey(group.Key) && !f.Skills.Contains(group.Key) && !f.containsCases(group) {
			continue
		}
		if isMistypedListKey(group.Key) && !group.IsBlank() {
			return newTypoError(group.Key, group.Line)
		}
		if err := f.walk(group, f.enterGroup(context, parent, group, siblings)); err != nil {
			return err
		}
	}
	return nil
}

func hasLabelValue(field *datafile.Node, skills Skills) bool {
	return !parseLabelValue(field, skills.Contains).isUnclear
}

// siblingGroups is what the groups under one parent have in common.
type siblingGroups struct {
	hasLabel      bool
	hasNegative   bool
	hasTrainSplit bool
	areSkills     bool
}

// describeSiblings takes the groups for skills if one is a known skill. In a file that belongs to no skill it also
// does so if all have the form of names: an unknown skill ends in an error, whereas skills that were taken for
// topics would mix their cases.
func (f *listFinder) describeSiblings(groups []*datafile.Node) siblingGroups {
	var siblings siblingGroups
	nameCount := 0
	otherCount := 0
	for _, group := range groups {
		label := classifyListKey(group.Key)
		siblings.hasLabel = siblings.hasLabel || label != NoLabel
		siblings.hasNegative = siblings.hasNegative || label == Negative
		siblings.hasTrainSplit = siblings.hasTrainSplit || datafile.NormalizeKey(group.Key) == "train"
		name := getGroupName(group)
		switch {
		case group.Kind != datafile.List && !f.containsCases(group) && !f.Skills.Contains(name):
		case IsGenericName(name) || label != NoLabel:
			otherCount++
		case f.Skills.Contains(name):
			siblings.areSkills = true
		case lowerCaseName.MatchString(name):
			nameCount++
		default:
			otherCount++
		}
	}
	siblings.areSkills = siblings.areSkills || nameCount > 1 && otherCount == 0 && f.Owner == ""
	return siblings
}

// enterGroup adds what a group's key and fields say to the context of its parent.
func (f *listFinder) enterGroup(outer caseList, parent, group *datafile.Node, siblings siblingGroups) caseList {
	inner := outer
	normalized := datafile.NormalizeKey(group.Key)
	words := SplitWords(clipKey(group.Key))
	isAtRoot := parent == f.root && parent.Kind == datafile.Object && !IsMarkdown(f.Path)
	inner.isMain = isAtRoot && group.Kind == datafile.List && slices.Contains(mainListKeys, normalized)
	inner.isUnderSkillsKey = normalized == "skills" || normalized == "byskill"
	inner.isAboutTriggers = outer.isAboutTriggers || RoutingWords.HasAny(words)
	inner.isDisabled = outer.isDisabled ||
		isDisabledKey(group.Key) && !outer.isUnderSkillsKey && !f.Skills.Contains(group.Key)
	if group.Key != "" {
		inner.key = group.Key
		inner.hasLabelledSibling = siblings.hasLabel
	}
	if slices.Contains([]string{"train", "validation", "holdout", "heldout"}, normalized) ||
		normalized == "test" && siblings.hasTrainSplit {
		inner.split = normalized
	}

	label, labelKey := f.readGroupLabel(group)
	// "triggers" is a label only beside "non_triggers", and if its cases have none of their own.
	if label == NoLabel && siblings.hasNegative && len(words) <= 2 && triggerVerbs.HasAny(words) &&
		!unsureWords.HasAny(words) && !slices.ContainsFunc(group.Children, hasLabelField) {
		label, labelKey = Positive, group.Key
	}
	switch {
	case label != NoLabel:
		inner.label, inner.labelKey = label, labelKey
		inner.isLabelledAtRoot = outer.isLabelledAtRoot || isAtRoot && labelKey == group.Key
		if f.labelledKeys[label] == nil {
			f.labelledKeys[label] = group
		}
	case outer.label == Positive && len(words) <= 3 && (unsureWords.HasAny(words) || negators.HasAny(words)):
		inner.label = NoLabel
	}

	owner, ownerKey := f.findGroupOwner(outer, group, siblings)
	// Among negatives, a name that has no list of its own is the skill that should trigger instead.
	if owner != "" && (outer.label != Negative || ownerKey == "" && f.owners[owner]) {
		inner.owner, inner.ownerKey = owner, ownerKey
		inner.ownerHeading = group.Key
		inner.isOwnerCertain = ownerKey != "" || outer.isUnderSkillsKey || f.Skills.Contains(owner)
		f.owners[owner] = true
	}
	return inner
}

// readGroupLabel returns the label that a group gives to its cases, and the key that states it.
func (f *listFinder) readGroupLabel(group *datafile.Node) (Label, string) {
	if label := classifyListKey(group.Key); label != NoLabel {
		return label, group.Key
	}
	for _, field := range group.Children {
		if field.Kind != datafile.Scalar || field.Key == "" {
			continue
		}
		key := classifyKey(field.Key)
		if key.role != expectRole || !key.isSpecific && (group == f.root || !genericKeys[key.normalized]) {
			continue
		}
		switch value := parseLabelValue(field, f.Skills.Contains); {
		case value.saysNone:
			return Negative, field.Key
		case value.label != NoLabel && value.kind != weakWord:
			return value.label, field.Key
		}
	}
	return NoLabel, ""
}

// findGroupOwner returns the skill that a group is for, and the field that names it, if it is a field.
func (f *listFinder) findGroupOwner(outer caseList, group *datafile.Node, siblings siblingGroups) (owner, key string) {
	if owner, key := findDeclaredSkill(group); owner != "" {
		return owner, key
	}
	name := getGroupName(group)
	isListedAsSkill := outer.isUnderSkillsKey || siblings.areSkills && (!IsGenericName(name) || f.Skills.Contains(name))
	if isListedAsSkill && IsSkillName(name) && classifyListKey(name) == NoLabel &&
		(outer.owner == "" || f.Skills.Contains(name)) {
		return name, ""
	}
	// A heading such as "2. pdf", "Skill: pdf" or "Should trigger pdf".
	skill, words := extractSkill(clipKey(name), f.Skills.Contains)
	if len(words) > 0 && all(words, func(word string) bool { return labelWords[word] || isGenericWord(word) }) &&
		!IsGenericName(skill) {
		return skill, ""
	}
	return "", ""
}

func getGroupName(group *datafile.Node) string {
	if group.Key != "" {
		return group.Key
	}
	return group.Get("name", "id").Value()
}

// findDeclaredSkill returns the skill that an object says it is for, and the key under which it does.
func findDeclaredSkill(object *datafile.Node) (name, key string) {
	for _, normalized := range append(slices.Clip(subjectKeys), "expectedskill") {
		field := object.Get(normalized)
		name := field.Value()
		if name == "" {
			name = field.Get("name").Value()
		}
		if IsSkillName(name) {
			return name, field.Key
		}
	}
	return "", ""
}

// isComment reports whether a list item is a remark such as {"_comment": "..."}.
func isComment(item *datafile.Node) bool {
	return item.Kind == datafile.Object && len(item.Children) > 0 && all(item.Children, func(field *datafile.Node) bool {
		return field.Key == "comment" || strings.HasPrefix(field.Key, "//") ||
			strings.HasPrefix(field.Key, "_") && !isPromptKey(field.Key)
	})
}

// isCase reports whether a node is an object with a prompt, and no cases below it.
func (f *listFinder) isCase(n *datafile.Node) bool { return f.hasPromptField(n) && !f.containsCases(n) }

func (f *listFinder) hasPromptField(n *datafile.Node) bool {
	return slices.ContainsFunc(flattenFields(n), func(field *datafile.Node) bool {
		wrapper, _, isNested := strings.Cut(field.Key, ".")
		isOwn := !isNested || wrapperWords[datafile.NormalizeKey(wrapper)]
		isChosen := f.QueryKey != "" && datafile.NormalizeKey(field.Key) == datafile.NormalizeKey(f.QueryKey)
		return field.Kind == datafile.Scalar && (isChosen || isOwn && isPromptKey(field.Key))
	})
}

func hasLabelField(n *datafile.Node) bool {
	return n.Kind == datafile.Object && slices.ContainsFunc(n.Children, func(field *datafile.Node) bool {
		key := classifyKey(field.Key)
		return key.isRequired() || genericKeys[key.normalized] && field.Kind == datafile.Scalar && !isSentence(field.Text) ||
			key.normalized == "trigger"
	})
}

// containsCases reports whether there is a list of prompts anywhere below n.
func (f *listFinder) containsCases(n *datafile.Node) bool {
	return slices.ContainsFunc(n.Children, func(child *datafile.Node) bool {
		if len(child.Children) == 0 {
			return false
		}
		normalized := datafile.NormalizeKey(child.Key)
		switch {
		case slices.Contains(conversationKeys, normalized):
			return false
		case hasLabelField(child) && f.hasPromptField(child):
			return n.Kind == datafile.List || !wrapperWords[normalized]
		case child.Kind == datafile.List && isNonCaseKey(child.Key):
			return false
		}
		isCaseListKey := slices.Contains(caseListKeys, normalized)
		isPrompt := func(item *datafile.Node) bool {
			isText := isSentence(item.Text) || isCaseListKey && !f.hasPromptField(n)
			return len(item.Children) > 0 || child.Kind == datafile.List && isText
		}
		// In a case, "must_match" holds patterns of its output.
		isForPrompts := isCaseListKey || classifyListKey(child.Key) != NoLabel &&
			(!verbs.HasAny(SplitWords(child.Key)) || SaysTrigger(SplitWords(child.Key)) || !f.hasPromptField(n))
		return isForPrompts && slices.ContainsFunc(child.Children, isPrompt) || f.containsCases(child)
	})
}
