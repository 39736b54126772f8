id: describes
inputs:
  prompt: Describe sencha in a line
expected:
  output_contains: [green]
