schema_version: "1.1"
name: scripted
context:
  scaffold_script: setup.sh
execution:
  prompt: Sort the tins on this shelf
graders:
  - {name: loads, type: tool_used, tool: Skill, input_match: tea}
