id: brews
inputs:
  prompt: Brew the tea on this label
  files:
    - path: label.txt
expected:
  should_trigger: true
