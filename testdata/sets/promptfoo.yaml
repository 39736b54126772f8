prompts: ["{{request}}"]
providers: [anthropic:claude-agent-sdk]
tests:
  - vars: {request: Brew a pot of oolong}
    assert:
      - {type: skill-used, value: tea}
      - {type: not-skill-used, value: [bread]}
  - vars: {request: Bake a rye loaf}
    assert:
      - {type: not-skill-used, value: tea}
  - vars: {request: Describe sencha in a line}
    assert:
      - {type: contains, value: green}
