# yaml-language-server: $schema=./tasteloop.schema.json
# Scores a model. The key is read from OPENAI_API_KEY.

models:
  candidate: { provider: openai, model: gpt-5.4-mini }
  # mine: { provider: openai, model: my-model, baseUrl: "http://127.0.0.1:8000/v1", price: { input: 0, output: 0 } }

budget:
  usd: 25 # all that this project may spend; a run of Taste-Bench reads about 8 million tokens
