schema_version: "1.1"
name: brews
execution:
  prompt: Brew a pot of oolong
graders:
  - {name: loads, type: tool_used, tool: Skill, input_match: '"skill"\s*:\s*"(?:[\w-]+:)?tea"'}
