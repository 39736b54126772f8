skills:
  - name: tea
    positive:
      - Brew a pot of oolong
    negative:
      - {prompt: "What time is it?", route: none}
      - {prompt: Bake a rye loaf, route: bread}
  - name: bread
    positive:
      - Bake a rye loaf
    negative:
      - Toast to the bride
