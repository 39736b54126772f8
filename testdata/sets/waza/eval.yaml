name: tea-eval
skill: tea
tasks:
  - "tasks/*.yaml"
