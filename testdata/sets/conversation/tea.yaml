- id: after-talk
  query: Go ahead
  history:
    - {role: user, content: "Which tea suits the evening?"}
    - {role: assistant, content: "Hojicha. Shall I brew it?"}
  should_trigger: true
- id: after-transcript
  query: Go ahead
  history_file: session.jsonl
  source: transcript
  should_trigger: false
- id: with-files
  query: Go ahead
  files: [shelf]
  git: true
  should_trigger: true
