id: bakes
inputs:
  prompt: Bake a rye loaf
graders:
  - type: trigger
    config: {skill_path: skills/tea/SKILL.md, mode: negative}
